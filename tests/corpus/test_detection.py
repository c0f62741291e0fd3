import gzip
import io
import wave
import zipfile

import pytest


def word_file():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for part in ("[Content_Types].xml", "_rels/.rels", "word/document.xml"):
            archive.writestr(part, "<a/>")
    return file.getvalue()


def sound():
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(99))
    return file.getvalue()


SAMPLES = {
    "docx": word_file(),
    "wav": sound(),
    "gz": gzip.compress("はい\n".encode(), mtime=0),
    "pdf": b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n",
    "rtf": rb"{\rtf1\ansi hello}",
    "html": "<!DOCTYPE html>\n<p>はい</p>".encode("cp932"),
    "xml": '<talk>\n<u who="A">はい</u>\n</talk>'.encode(),
}


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("name", ["a", "a.csv", "a.{}"])
def test_a_format_that_is_not_read_is_refused_by_name(refusal, kind, name):
    assert refusal(SAMPLES[kind], name.format(kind)).message == f"{kind} files are not read"


@pytest.mark.parametrize(
    "text", ["BMWの予約", "ID3とは", "MZです", "GIFを送る", "<笑>はい", "PAR1"]
)
def test_speech_that_starts_like_a_signature(read, text):
    assert read(text).texts == [text]


def test_the_option_overrides_a_refusal(read):
    assert read("<html>", "a.html", format="text").texts == ["<html>"]
