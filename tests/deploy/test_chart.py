"""What the chart renders and refuses, and the manifests that are made from it."""

import re
from pathlib import Path

import pytest

from .kubernetes import Kubernetes
from .programs import CALLMEM, CHART, ROOT, Document, by_component, documents, render, run


def container(owner: Document) -> Document:
    return dict(owner["spec"]["template"]["spec"]["containers"][0])


def variables(owner: Document) -> dict[str, Document]:
    return {variable["name"]: variable for variable in container(owner)["env"]}


def test_it_passes_the_lint() -> None:
    run("helm", "lint", "--strict", CHART, "--values", ROOT / "k8s/values.yaml")


def test_every_role_of_the_binary_has_a_deployment_and_a_budget() -> None:
    roles = set(re.findall(r"^ +- ([a-z-]+): ", run(CALLMEM, "serve", "--help"), re.MULTILINE))
    for kind in ("Deployment", "PodDisruptionBudget"):
        assert set(by_component(render({}), kind)) == roles


def test_a_roles_values_go_over_the_defaults() -> None:
    own = {"nodeSelector": {"pool": "cpu"}, "env": {"B": True}, "secrets": ["llm"], "replicas": 16}
    defaults = {"nodeSelector": {"zone": "a"}, "env": {"A": 1_000_000, "B": "no"}}
    manifests = render({"defaults": defaults, "roles": {"transcriber": own}})
    transcriber, writer = (by_component(manifests, "Deployment")[role] for role in ("transcriber", "writer"))

    assert transcriber["spec"]["template"]["spec"]["nodeSelector"] == {"zone": "a", "pool": "cpu"}
    assert [variables(it)[name]["value"] for it in (transcriber, writer) for name in "AB"] == [
        *("1000000", "true"),
        *("1000000", "no"),
    ]
    assert [len(container(it)["envFrom"]) for it in (transcriber, writer)] == [2, 1]
    assert (transcriber["spec"]["replicas"], "replicas" in writer["spec"]) == (16, False)
    assert {"transcriber", "writer"} & set(by_component(manifests, "HorizontalPodAutoscaler")) == {"writer"}


def test_threads_follow_the_cpu_limit_or_else_the_request() -> None:
    unlimited = {"defaults": {"resources": {"limits": {"cpu": None}}}}
    deployments = by_component(render(unlimited), "Deployment")
    threads = {role: variables(it)["CALLMEM_MODELS_THREADS"]["valueFrom"] for role, it in deployments.items()}
    assert threads["transcriber"] == {"resourceFieldRef": {"resource": "limits.cpu"}}
    assert threads["indexer"] == {"resourceFieldRef": {"resource": "requests.cpu"}}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"bus": {"url": ""}}, "set bus.url"),
        ({"bus": {"url": "nats://ann:password@nats"}}, "/bus/url"),
        ({"blobs": {"url": ""}}, "set blobs.url"),
        ({"roles": {"extractor": {}}}, "extractor"),
        ({"roles": {"api": {"replica": 2}}}, "replica"),
        ({"defaults": {"env": {"CALLMEM_LLM_BUDGET_KEY": "sk"}}}, "CALLMEM_LLM_BUDGET_KEY"),
        ({"backfill": {"enabled": True, "existingSecret": "key"}}, "set backfill.existingClaim"),
        ({"autoscaling": {"keda": {"enabled": True}}}, "monitoringEndpoint"),
        ({"ingress": {"enabled": True, "host": "calls.example.com"}}, "networkPolicy.apiFrom"),
        ({"serviceMonitor": {"enabled": True}}, "networkPolicy.metricsFrom"),
    ],
)
def test_values_that_cannot_work_are_refused_by_name(values: Document, cause: str) -> None:
    with pytest.raises(AssertionError, match=f"(?s)Error: .*{cause}"):
        render(values)


def test_kafka_is_scaled_on_the_lag_of_its_groups(kubernetes: Kubernetes) -> None:
    keda = {"enabled": True, "kafka": {"authenticationRef": "sasl"}}
    manifests = render({"bus": {"url": "kafka://a:9092, b:9092", "prefix": "eu"}, "autoscaling": {"keda": keda}})
    scaled = by_component(manifests, "ScaledObject")
    kubernetes.create({"apiVersion": "v1", "kind": "List", "items": list(scaled.values())}, "--dry-run=server")
    assert scaled["extractor-cpu"]["spec"]["triggers"][0] == {
        "type": "kafka",
        "authenticationRef": {"name": "sasl"},
        "metadata": {
            "bootstrapServers": "a:9092,b:9092",
            "topic": "eu.work.transcript.ready",
            "consumerGroup": "eu-transcript-ready",
            "offsetResetPolicy": "earliest",
            "lagThreshold": "50",
        },
    }


def test_the_plain_manifests_are_current(tmp_path: Path) -> None:
    run(ROOT / "k8s/generate", tmp_path)
    kept, fresh = ({file.name: file.read_text() for file in it.iterdir()} for it in (ROOT / "k8s/base", tmp_path))
    assert kept == fresh, "run k8s/generate"


def test_the_example_overlay_reaches_every_pod_and_is_accepted(kubernetes: Kubernetes) -> None:
    manifests = documents(run("kustomize", "build", ROOT / "k8s/example"))
    owners = [it for it in manifests if it["kind"] in ("Deployment", "Job")]
    assert {variables(it)["CALLMEM_BUS_URL"]["value"] for it in owners} == {"nats://nats.messaging:4222"}
    assert {container(it)["image"].rsplit(":")[0] for it in owners} == {"registry.example.com/callmem"}
    everything = {"apiVersion": "v1", "kind": "List", "items": manifests}
    kubernetes.new_namespace("callmem").create(everything, "--dry-run=server", "--warnings-as-errors")
