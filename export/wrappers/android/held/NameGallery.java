package halfhash.halfhash_name;

import android.content.res.AssetManager;
import java.io.IOException;

/** The gallery that this module was exported with. */
public final class NameGallery {
    private NameGallery() {}

    /** Opens the module's asset in place. Each call gives a new gallery, for you to close. */
    public static Gallery embedded(AssetManager assets) throws IOException {
        return Gallery.open(Assets.map(assets, "halfhash_name.hhg"));
    }
}
