package halfhash.halfhash_name;

import android.content.res.AssetFileDescriptor;
import android.content.res.AssetManager;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.logging.Logger;

/** An asset as a direct buffer. */
final class Assets {
    private Assets() {}

    static ByteBuffer map(AssetManager assets, String name) throws IOException {
        // A mapping outlives its descriptor.
        try (AssetFileDescriptor asset = assets.openFd(name);
                FileInputStream apk = new FileInputStream(asset.getFileDescriptor())) {
            long start = asset.getStartOffset(), length = asset.getLength();
            return apk.getChannel().map(FileChannel.MapMode.READ_ONLY, start, length);
        } catch (FileNotFoundException compressedOrMissing) {
            ByteBuffer copy = read(assets, name);
            String extension = name.substring(name.lastIndexOf('.') + 1);
            Logger.getLogger("halfhash")
                    .warning(
                            "The asset " + name + " is compressed, so it was copied to memory. To"
                                    + " map it, add androidResources { noCompress += \"" + extension
                                    + "\" } to the android block of the app's build.gradle.kts.");
            return copy;
        }
    }

    private static ByteBuffer read(AssetManager assets, String name) throws IOException {
        try (InputStream stream = assets.open(name)) {
            // An asset's stream knows its whole length.
            ByteBuffer copy = ByteBuffer.allocateDirect(stream.available());
            byte[] piece = new byte[1 << 16];
            for (int size; (size = stream.read(piece)) > 0; ) {
                copy.put(piece, 0, size);
            }
            copy.flip();
            return copy;
        }
    }
}
