package halfhash.halfhash_name;

/** The model that this module was exported with. */
public final class NameModel {
    private NameModel() {}

    /** Opens it in place, in the native library. Each call gives a new model, for you to close. */
    public static Model embedded() {
        return Model.open(Native.embeddedFile());
    }
}
