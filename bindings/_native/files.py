"""The errors for a file that the C runtime refuses."""

from halfhash.bindings._native.runtime import lib

_AGAIN = "Copy or export it again."
_MESSAGES = {
    lib.HALFHASH_ERROR_MAGIC: "Not a halfhash {kind}. Give a {suffix} file that {writers} wrote.",
    lib.HALFHASH_ERROR_VERSION: (
        "The {kind}'s format version is newer than this runtime. Upgrade halfhash."
    ),
    lib.HALFHASH_ERROR_TRUNCATED: f"The {{kind}} is cut short. {_AGAIN}",
    lib.HALFHASH_ERROR_CHECKSUM: f"The {{kind}} fails its checksum. {_AGAIN}",
    lib.HALFHASH_ERROR_CORRUPT: f"The {{kind}}'s contents are corrupt. {_AGAIN}",
    lib.HALFHASH_ERROR_UNSUPPORTED: (
        "The {kind} is unsupported by this build. A newer halfhash wrote it, so upgrade."
    ),
}
_KINDS = {
    "model": (".hhm", "`halfhash train` or Model.save"),
    "index": (".hhi", "`halfhash index` or Index.save"),
    "gallery": (".hhg", "`halfhash gallery` or Gallery.save"),
}


def check_file(status: int, kind: str) -> None:
    """Raise if `status` says that a file of this kind is not sound."""
    if status:
        suffix, writers = _KINDS[kind]
        raise ValueError(_MESSAGES[status].format(kind=kind, suffix=suffix, writers=writers))


def check_no_stray_bytes(count: int, kind: str) -> None:
    if count:
        raise ValueError(f"{count:,} stray bytes follow the {kind}. {_AGAIN}")
