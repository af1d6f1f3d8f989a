package android.content.res;

import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Stands in for Android's class. It reads a zip file's assets, and only stored ones have an fd. */
public final class AssetManager {
    private final String apk;

    public AssetManager(String apk) {
        this.apk = apk;
    }

    public InputStream open(String name) throws IOException {
        try (ZipFile zip = new ZipFile(apk)) {
            return new ByteArrayInputStream(zip.getInputStream(entry(zip, name)).readAllBytes());
        }
    }

    public AssetFileDescriptor openFd(String name) throws IOException {
        try (ZipFile zip = new ZipFile(apk)) {
            ZipEntry entry = entry(zip, name);
            if (entry.getMethod() != ZipEntry.STORED) {
                throw new FileNotFoundException("The asset is compressed.");
            }
            RandomAccessFile file = new RandomAccessFile(apk, "r");
            byte[] bytes = new byte[(int) file.length()];
            file.readFully(bytes);
            // A local header ends with the entry's name, if it has no extra field.
            int header = new String(bytes, StandardCharsets.ISO_8859_1).indexOf(entry.getName());
            return new AssetFileDescriptor(file, header + entry.getName().length(), entry.getSize());
        }
    }

    private static ZipEntry entry(ZipFile zip, String name) throws IOException {
        ZipEntry entry = zip.getEntry("assets/" + name);
        if (entry == null) {
            throw new FileNotFoundException(name);
        }
        return entry;
    }
}
