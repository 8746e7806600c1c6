"""The file formats, as pydantic models. No input or output happens here."""
