// What the lines of a module's README take for granted.
import android.content.res.AssetManager
import java.nio.ByteBuffer

class Context(val assets: AssetManager)
class Plane(val buffer: ByteBuffer, val rowStride: Int)
class ImageInfo(val rotationDegrees: Int)
class ImageProxy(val planes: Array<Plane>, val width: Int, val height: Int, val imageInfo: ImageInfo)

private val golden = Vectors.GOLDEN
val context = Context(AssetManager("stored.apk"))
val proxy = ImageProxy(arrayOf(Plane(Vectors.buffers(Vectors.FRAME).last(), 400)), 400, 240, ImageInfo(90))
val earlierCodes = golden.hex("match.database")
val floatsA = FloatArray(128 * 3) { it * it % 251f }
val floatsB = floatsA.copyOfRange(128, 128 * 3)
val code = golden.hex("search.0.codes")
val query = golden.floats("search.1.rows")
