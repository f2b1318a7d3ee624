"""Read the options that Obsidian puts in the fragment of a link to an attachment, as in `paper.pdf#page=3`."""

import re

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp", ".ico")
MEDIA_ELEMENT_BY_EXTENSION = {
    **dict.fromkeys(("mp3", "wav", "m4a", "ogg", "oga", "opus", "flac"), "audio"),
    **dict.fromkeys(("mp4", "webm", "ogv", "mov", "mkv"), "video"),
}
# The option that is published for each suffix. Browsers apply `page` and `t`, and site.css applies `invert`.
_OPTION_PATTERN_BY_SUFFIX = {
    ".pdf": "page=[0-9]+",
    **dict.fromkeys(IMAGE_SUFFIXES, "invert"),
    **{f".{extension}": "t=[0-9:.,]+" for extension in MEDIA_ELEMENT_BY_EXTENSION},
}


def select_file_option(target: str, fragment: str) -> str | None:
    """Return the supported option in `fragment`, or "" if it has none. Return None if `target` takes no options."""
    pattern = _OPTION_PATTERN_BY_SUFFIX.get(target[target.rfind(".") :].lower())
    if pattern is None:
        return None
    return next((option for option in re.split(r"[#&\s]", fragment) if re.fullmatch(pattern, option)), "")
