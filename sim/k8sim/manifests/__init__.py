"""Reading manifests and dumps."""

from k8sim.manifests.bundle import Bundle, Document
from k8sim.manifests.conversion import convert
from k8sim.manifests.decoding import decode_manifest
from k8sim.manifests.reader import parse_bundle, read_bundle
from k8sim.manifests.text import load_document, parse_document

__all__ = [
    "Bundle",
    "Document",
    "convert",
    "decode_manifest",
    "load_document",
    "parse_bundle",
    "parse_document",
    "read_bundle",
]
