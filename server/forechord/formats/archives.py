"""Zip files. Apart from `files`, so that a start-up which reads none need not import zipfile."""

import io
import zipfile


def open_zip(content: bytes) -> zipfile.ZipFile:
    """Only deflate can be unpacked a little at a time, so the other methods could fill memory."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    usual = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(item.compress_type not in usual for item in archive.infolist()):
        raise zipfile.BadZipFile("it is not packed as an ordinary zip file")
    return archive
