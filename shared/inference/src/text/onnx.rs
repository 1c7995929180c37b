//! What a pack's graph may do: arithmetic without loops, on its inputs and on the files that it comes with.

use prost::Message;

const OPERATORS: &str = "Abs Add And Cast Clip Concat Constant CumSum DequantizeLinear Div DynamicQuantizeLinear Equal Erf \
    Exp Gather Gelu Gemm Greater Identity LSTM LayerNormalization Less MatMul MatMulInteger Max Min Mul Neg Not Pow \
    QuantizeLinear Range ReduceMax ReduceMean ReduceMin ReduceSum Relu Reshape Round Shape Sigmoid Slice Softmax Split \
    Sqrt Squeeze Sub Tanh Transpose Unsqueeze Where";
const MICROSOFT_OPERATORS: &str = "DynamicQuantizeMatMul FastGelu Gelu MultiHeadAttention SkipLayerNormalization";
const MOST_NODES: usize = 20_000;

/// The parts of ONNX's messages through which a graph could reach further.
#[derive(Message)]
struct Model {
    #[prost(message, tag = "7")]
    graph: Option<Graph>,
    #[prost(bytes, repeated, tag = "20")]
    training: Vec<Vec<u8>>,
    #[prost(bytes, repeated, tag = "25")]
    functions: Vec<Vec<u8>>,
}

#[derive(Message)]
struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    tensors: Vec<Tensor>,
    #[prost(bytes, repeated, tag = "15")]
    sparse_tensors: Vec<Vec<u8>>,
}

#[derive(Message)]
struct Node {
    #[prost(string, tag = "4")]
    operator: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
    #[prost(string, tag = "7")]
    domain: String,
}

#[derive(Message)]
struct Attribute {
    #[prost(message, repeated, tag = "5")]
    tensor: Vec<Tensor>,
    #[prost(message, repeated, tag = "10")]
    tensors: Vec<Tensor>,
    #[prost(oneof = "Nested", tags = "6, 11, 22, 23")]
    nested: Option<Nested>,
}

#[derive(prost::Oneof)]
enum Nested {
    #[prost(bytes, tag = "6")]
    Graph(Vec<u8>),
    #[prost(bytes, tag = "11")]
    Graphs(Vec<u8>),
    #[prost(bytes, tag = "22")]
    SparseTensor(Vec<u8>),
    #[prost(bytes, tag = "23")]
    SparseTensors(Vec<u8>),
}

#[derive(Message)]
struct Tensor {
    #[prost(message, repeated, tag = "13")]
    external_data: Vec<Entry>,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(string, tag = "2")]
    value: String,
}

/// The error completes the sentence "The graph …".
pub fn check(bytes: &[u8], files: &[&str]) -> Result<(), String> {
    let Ok(Model { graph: Some(graph), training, functions }) = Model::decode(bytes) else {
        return Err("is not an ONNX graph".into());
    };
    if graph.nodes.len() > MOST_NODES {
        return Err(format!("has over {MOST_NODES} nodes"));
    }
    if let Some(node) = graph.nodes.iter().find(|node| !node.is_arithmetic()) {
        return Err(format!("uses the operator {:?}, which no pack needs", format!("{:.40}", node.operator)));
    }
    let attributes = || graph.nodes.iter().flat_map(|node| &node.attributes);
    let is_flat = [&training, &functions, &graph.sparse_tensors].iter().all(|them| them.is_empty());
    if !is_flat || attributes().any(|attribute| attribute.nested.is_some()) {
        return Err("holds a function, a sparse tensor or another graph".into());
    }
    let tensors = graph.tensors.iter().chain(attributes().flat_map(|it| it.tensor.iter().chain(&it.tensors)));
    let mut places = tensors.flat_map(|tensor| &tensor.external_data).filter(|entry| entry.key == "location");
    match places.all(|place| files.contains(&place.value.as_str())) {
        true => Ok(()),
        false => Err(format!("points at a file other than {}", files.join(" or "))),
    }
}

impl Node {
    fn is_arithmetic(&self) -> bool {
        let allowed = match self.domain.as_str() {
            "" | "ai.onnx" => OPERATORS,
            "com.microsoft" => MICROSOFT_OPERATORS,
            _ => "",
        };
        allowed.split_whitespace().any(|operator| operator == self.operator)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

    use super::*;

    const STANCE: &[u8] = include_bytes!("../../../../models/default/stance.onnx");
    const OWN: &[&str] = &["adapter.safetensors"];

    /// Protobuf merges messages that follow one another, as ONNX Runtime would.
    fn fault(more: Graph) -> String {
        let more = Model { graph: Some(more), ..Model::default() }.encode_to_vec();
        check(&[STANCE, &more].concat(), OWN).err().unwrap_or_default()
    }

    fn with_node(operator: &str, domain: &str, attribute: Attribute) -> Graph {
        let node = Node { operator: operator.into(), domain: domain.into(), attributes: vec![attribute] };
        Graph { nodes: vec![node], ..Graph::default() }
    }

    fn stored_in(file: &str) -> Vec<Tensor> {
        vec![Tensor { external_data: vec![Entry { key: "location".into(), value: file.into() }] }]
    }

    #[test]
    fn a_graph_points_only_at_its_own_files() {
        assert_eq!(fault(Graph { tensors: stored_in(OWN[0]), ..Graph::default() }), "");
        for file in ["../adapter.safetensors", "model.safetensors", ""] {
            assert!(fault(Graph { tensors: stored_in(file), ..Graph::default() }).starts_with("points at"));
            let constant = with_node("Constant", "", Attribute { tensor: stored_in(file), ..Attribute::default() });
            assert!(fault(constant).starts_with("points at"));
        }
    }

    #[test]
    fn a_graph_only_does_arithmetic() {
        assert_eq!(fault(with_node("Add", "", Attribute::default())), "");
        for (operator, domain) in [("Loop", ""), ("EPContext", "com.microsoft"), ("Add", "other"), ("", "")] {
            assert!(fault(with_node(operator, domain, Attribute::default())).starts_with("uses the operator"));
        }
        let nested = Attribute { nested: Some(Nested::Graph(Vec::new())), ..Attribute::default() };
        assert!(fault(with_node("Add", "", nested)).ends_with("another graph"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn a_graph_that_is_cut_short_is_refused(at: Index) {
            let graph = Model::decode(STANCE).unwrap().encode_to_vec();
            prop_assert_eq!(check(&graph, OWN), Ok(()));
            prop_assert!(check(&graph[..at.index(graph.len())], OWN).is_err());
        }
    }
}
