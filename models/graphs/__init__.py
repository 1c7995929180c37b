"""Builds ONNX graphs that hold no weights: they point into safetensors files, which are fetched or shipped apart."""

from models.graphs.builder import GraphBuilder, Shape
from models.graphs.runtime import open_session
from models.graphs.weights import HubFile, Weights, checksum, pin

__all__ = ["GraphBuilder", "HubFile", "Shape", "Weights", "checksum", "open_session", "pin"]
