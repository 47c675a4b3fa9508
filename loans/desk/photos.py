"""Uploaded photos are drawn anew, so that nothing but their pixels is kept or served."""

import io
import secrets

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

MAX_BYTES = 10 * 2**20
MAX_PIXELS = 64_000_000
LONGEST_SIDE = 1200


def as_photo(upload: UploadedFile) -> ContentFile:
    from PIL import Image, ImageOps

    too_large = ValidationError({"photo": _("Choose a photo of up to 10 MB and 64 megapixels.")})
    if (upload.size or 0) > MAX_BYTES:
        raise too_large
    drawn = io.BytesIO()
    try:
        with Image.open(upload, formats=["JPEG", "PNG", "WEBP", "GIF"]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            # The quickest method takes a third of the time, for a file that is hardly larger.
            upright.save(drawn, "WEBP", quality=82, method=0)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise ValidationError({"photo": _("Choose a JPEG, PNG, WebP or GIF picture.")}) from None
    return ContentFile(drawn.getvalue(), name=f"{secrets.token_hex(8)}.webp")
