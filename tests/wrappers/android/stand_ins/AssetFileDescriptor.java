package android.content.res;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.RandomAccessFile;

/** Stands in for Android's class: a part of a larger file. */
public final class AssetFileDescriptor implements Closeable {
    private final RandomAccessFile file;
    private final FileDescriptor descriptor;
    private final long start, length;

    AssetFileDescriptor(RandomAccessFile file, long start, long length) throws IOException {
        this.file = file;
        this.descriptor = file.getFD();
        this.start = start;
        this.length = length;
    }

    public FileDescriptor getFileDescriptor() {
        return descriptor;
    }

    public long getStartOffset() {
        return start;
    }

    public long getLength() {
        return length;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
