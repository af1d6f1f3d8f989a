// Opens the camera, or says plainly why it cannot.

const REASONS = {
  NotAllowedError: "Permission to use the camera was refused. You can allow it in the browser's settings for this site.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera could not be started. Another program may be using it.",
};

export async function openCamera() {
  if (!isSecureContext) throw new Error("Browsers give the camera only to pages on HTTPS or localhost.");
  try {
    const video = { facingMode: "environment", width: 960, height: 720, resizeMode: "none" };
    return await navigator.mediaDevices.getUserMedia({ video });
  } catch (error) {
    throw new Error(REASONS[error.name] ?? `The camera could not be started (${error.message}).`);
  }
}

export function closeCamera(stream) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}
