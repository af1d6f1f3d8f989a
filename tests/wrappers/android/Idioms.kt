// The golden vectors as Kotlin would ask for them: properties, indexing, `use` and defaults.
import java.io.File
import java.nio.ByteBuffer
import org.my_app.v_1.halfhash_sift_256.*

fun main() {
    val golden = Vectors.GOLDEN
    Model.load(File("pixels.hhm").readBytes()).use { model ->
        for (case in golden.parts("extract")) {
            val found = model.extract(case.image(), case.integer("n_keypoints"))
            val fields = found.flatMap { listOf(it.x, it.y, it.size, it.angle, it.strength) }
            Vectors.same(fields.toFloatArray(), case.floats("keypoints"))
            Vectors.same(found.codes, case.hex("codes"))
            check(found.size * model.codeSize == found.codes.size && found[0].x == fields[0])
        }
        val case = golden.part("match")
        val (a, b) = listOf("queries", "database").map(case::hex)
        fun flat(hits: List<Hit>) = hits.flatMap { listOf(it.query, it.index, it.distance) }.map { "$it" }
        Vectors.same(flat(model.match(a, b)), case.texts("default"))
        Vectors.same(flat(model.match(a, b, 0.8, true, null)), case.texts("default"))
    }
    for (case in golden.parts("search")) {
        Index.load(File(case.text("index")).readBytes()).use { index ->
            val found =
                if (index.model == null) index.searchCodes(case.hex("codes"), case.integer("k"))
                else index.search(case.floats("rows"), case.integer("k"))
            Vectors.same(found.flatten().map { it.id }.toLongArray(), case.longs("nearest.ids"))
        }
    }
    val gallery = Gallery.open(ByteBuffer.wrap(File("pictures.hhg").readBytes()))
    gallery.use {
        for (case in golden.parts("find")) {
            val found = gallery.find(case.image())
            check(found.map { it.name } == case.parts("sightings").map { it.text("name") })
            for ((seen, expected) in found zip case.parts("sightings")) {
                Vectors.near(seen.corners, expected.floats("corners"), 0.1)
                Vectors.near(seen.pose(case.floats("camera"), 0.5f).translation, expected.floats("translation"), 0.01)
            }
        }
        check(gallery.add("blank", Image.argb(IntArray(99 * 99), 99, 99)).isPlain && "blank" in gallery.names)
    }
    check(runCatching { gallery.count }.exceptionOrNull() is IllegalStateException)
}
