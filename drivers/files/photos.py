"""The one photo loader, shared by training and the station."""

import struct
from contextlib import suppress
from datetime import date
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from drivers.errors import UnreadableError
from drivers.files.folders import read_limited, visible_files
from drivers.files.photo_repairs import (
    END_OF_IMAGE,
    in_srgb,
    with_end_marker,
)

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

MAX_BYTES = 200_000_000
MAX_PIXELS = 110_000_000
COMMON_FORMATS = ("JPEG", "PNG", "BMP", "GIF")
RARE_FORMATS = ("WEBP", "TIFF", "AVIF", "HEIF")
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".bmp", ".gif"),
    *(".webp", ".tif", ".tiff", ".avif", ".heic", ".heif", ".hif", ".dib"),
}
# ImageOps.exif_transpose also rewrites the EXIF block, and fails on odd ones that viewers accept.
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)

Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS replaces it, and refuses where Pillow only warns


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def find_photos(folder: Path) -> list[Path]:
    return visible_files(folder, SUFFIXES)


def skipped_files(folder: Path) -> list[Path]:
    """What `find_photos` leaves out, other than hidden and system files."""
    return [path for path in visible_files(folder, [""]) if not is_photo(path)]


def read_photo(source: Path | bytes, min_side: int | None = None) -> np.ndarray:
    """RGB uint8 as a viewer shows it: upright, in sRGB, and on white where it is transparent.

    With `min_side`, a JPEG is decoded at a half, a quarter or an eighth of its size, provided that
    its shorter side keeps that many pixels.
    """
    if isinstance(source, bytes):
        name, content = "The photo", source
    else:
        name, content = str(source), read_limited(Path(source), MAX_BYTES, "a photo")
    try:
        with _identify(content) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise UnreadableError(
                    f"{name} has {opened.width} x {opened.height} pixels; "
                    f"the limit is {MAX_PIXELS:,}"
                )
            image = _decoded(opened, content, min_side)
            turn = UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
            shown = _as_shown(image)
            return np.array(shown if turn is None else shown.transpose(turn))
    except UnidentifiedImageError as error:
        formats = ", ".join(COMMON_FORMATS + RARE_FORMATS)
        raise UnreadableError(f"{name} is not a photo in a known format ({formats})") from error
    except DECODER_ERRORS as error:
        raise UnreadableError(f"{name} cannot be decoded: {error}") from error


def day_taken(path: Path) -> date:
    """By the camera's own word, or else by the file's time."""
    with suppress(*DECODER_ERRORS), Image.open(path, formats=("JPEG",)) as opened:
        stated = opened.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        return date.fromisoformat(str(stated)[:10].replace(":", "-"))
    return date.fromtimestamp(path.stat().st_mtime)


def encode_jpeg(rgb: np.ndarray, quality: int = 90) -> bytes:
    stream = BytesIO()
    Image.fromarray(rgb).save(stream, "JPEG", quality=quality)
    return stream.getvalue()


def _identify(content: bytes) -> Image.Image:
    try:
        return Image.open(BytesIO(content), formats=COMMON_FORMATS)
    except UnidentifiedImageError:
        import pillow_heif  # slow to import
        from PIL import TiffImagePlugin

        TiffImagePlugin.READ_LIBTIFF = True  # Pillow's own decoder scrambles planes of 16 bits
        pillow_heif.register_heif_opener()
        return Image.open(BytesIO(content), formats=RARE_FORMATS)


def _decoded(image: Image.Image, content: bytes, min_side: int | None) -> Image.Image:
    if min_side:
        image.draft(None, (min_side, min_side))
    try:
        image.load()
    except OSError:
        unended = image.format in ("JPEG", "MPO") and not content.endswith(END_OF_IMAGE)
        if not (unended and (whole := with_end_marker(content))):
            raise
        return _decoded(_identify(whole), whole, min_side)
    return image


def _as_shown(image: Image.Image) -> Image.Image:
    profile, nclx = image.info.get("icc_profile"), image.info.get("nclx_profile")
    if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PNG"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):
        raise ValueError("32-bit pixels have no agreed brightness; save it with 8 or 16 bits")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _to_srgb(profile, image.mode)):
        return transform.apply(image)
    if nclx and not profile:
        return in_srgb(image, nclx)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """None for sRGB itself, and for a broken or unfitting profile, which viewers ignore too."""
    from PIL import ImageCms

    try:
        embedded = ImageCms.ImageCmsProfile(BytesIO(profile))
        if "srgb" in ImageCms.getProfileDescription(embedded).lower():
            return None
        return ImageCms.buildTransform(embedded, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
