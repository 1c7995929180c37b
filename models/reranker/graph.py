"""The reranker as a weightless int8 graph. It has the shape of the base encoder, and weights of its own."""

from onnx import ModelProto, TensorProto

from models.graphs import HubFile
from models.trainer.base import Base
from models.trainer.graph import TOKENS, Encoder

_PIN = ("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
WEIGHTS = HubFile(*_PIN, "model.safetensors", "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae")
TOKENIZER = HubFile(*_PIN, "tokenizer.json", "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66")


class PairEncoder(Encoder):
    """Its `styles` are 0 for the query's tokens and 1 for the passage's."""

    def _embed(self, ids: str) -> str:
        graph = self.graph
        rows = {"word": ids, "position": self.positions, "token_type": graph.input("styles", TensorProto.INT32, TOKENS)}
        word, position, segment = (
            graph.op("Gather", graph.weight(self.weights, f"embeddings.{table}_embeddings.weight"), indices)
            for table, indices in rows.items()
        )
        return self._norm(graph.op("Add", graph.op("Add", word, segment), position), "", "embeddings.LayerNorm")


def reranker_graph() -> ModelProto:
    encoder = PairEncoder("reranker", Base.load(*_PIN))
    graph, weights = encoder.graph, encoder.weights

    def dense(x: str, name: str) -> str:
        return graph.linear(x, graph.weight(weights, f"{name}.weight"), graph.weight(weights, f"{name}.bias"))

    first_token = graph.op("Gather", encoder.hidden, graph.integers([0]), axis=1)
    score = dense(graph.op("Tanh", dense(first_token, "pooler.dense")), "classifier")
    # Every text graph answers for each token, so that one runner serves them all.
    shape = graph.op("Concat", graph.op("Shape", encoder.hidden, end=2), graph.integers([1]), axis=0)
    graph.output("output", graph.op("Expand", score, shape), TensorProto.FLOAT, (*TOKENS, 1))
    return graph.model()
