package halfhash.halfhash_name;

import java.util.AbstractList;
import java.util.RandomAccess;

/** An immutable list that makes each item on request, since a search may give millions. */
final class Results<T> extends AbstractList<T> implements RandomAccess {
    interface Reader<T> {
        T read(int at);
    }

    private final int size;
    private final Reader<T> reader;

    Results(int size, Reader<T> reader) {
        this.size = size;
        this.reader = reader;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public T get(int at) {
        if (at < 0 || at >= size) {
            throw new IndexOutOfBoundsException("There is no result " + at + " among " + size);
        }
        return reader.read(at);
    }
}
