package halfhash.halfhash_name;

import android.content.res.AssetManager;
import java.io.IOException;

/** The index that this module was exported with. */
public final class NameIndex {
    private NameIndex() {}

    /** Opens the module's asset in place. Each call gives a new index, for you to close. */
    public static Index embedded(AssetManager assets) throws IOException {
        return Index.open(Assets.map(assets, "halfhash_name.hhi"));
    }
}
