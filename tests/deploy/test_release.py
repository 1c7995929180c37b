"""The installed chart at work. These run in order, on one release."""

import json
import re
import shutil

from .conftest import KEDA, Release
from .programs import ROOT, Document, by_component, get
from .test_monitoring import alert_expressions, metrics_in


def test_every_role_passes_the_charts_probes(release: Release) -> None:
    for role, pod in release.pods.items():
        assert all(pod.passes(pod.container[probe]) for probe in ("readinessProbe", "livenessProbe")), role


def test_each_role_is_scaled_on_exactly_the_consumers_that_it_reads(release: Release) -> None:
    assert release.watched() == {role: consumers for role, consumers in release.consumers.items() if consumers}


def test_an_upgrade_turns_on_every_option(release: Release) -> None:
    peers: list[Document] = [{"namespaceSelector": {"matchLabels": {"team": "platform"}}}]
    options = {
        "autoscaling": KEDA,
        "backfill": {"enabled": True, "existingClaim": "recordings", "existingSecret": "backfill"},
        "ingress": {"enabled": True, "host": "calls.example.com", "className": "edge", "tlsSecret": "tls"},
        "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
        "networkPolicy": {"apiFrom": peers, "metricsFrom": peers, "egress": [{"ports": [{"port": 5432}]}]},
        "serviceAccountName": "bucket",
        "image": {"pullSecrets": ["registry"]},
        "roles": {"transcriber": {"tolerations": [{"key": "cpu", "operator": "Exists"}], "podLabels": {"a": "b"}}},
    }
    scalers = "horizontalpodautoscalers,scaledobjects"
    before = set(by_component(release.kubernetes.all(scalers), "HorizontalPodAutoscaler"))
    release.helm("upgrade", options)
    after = release.kubernetes.all(scalers)
    assert set(by_component(after, "HorizontalPodAutoscaler")) == {"api"}
    assert set(by_component(after, "ScaledObject")) == before - {"api"}
    assert len(release.kubernetes.all("ingresses,servicemonitors,jobs")) == 3


def test_the_backfill_job_takes_a_recording_and_a_transcript_through_every_role(release: Release) -> None:
    api, service = release.pods["api"], release.kubernetes.one("service", "callmem-api")["spec"]
    key = json.loads(api.exec("callmem", "keys", "create", "--scope", "ingest,read", "--json"))["key"]
    release.kubernetes.create_secret("backfill", {"CALLMEM_API_KEY": key})
    assert service["selector"].items() <= api.template["metadata"]["labels"].items()
    [port] = service["ports"]
    api_port, recordings = api.ports[port["targetPort"]], release.folder / "recordings"
    release.places |= {f"http://callmem-api:{port['port']}": f"http://127.0.0.1:{api_port}"}
    release.places |= {"recordings": str(recordings)}
    recordings.mkdir()
    for name in ("double-charge.json", "lost-card.mp3"):
        shutil.copy(ROOT / "examples" / name, recordings)

    job = release.pod(by_component(release.kubernetes.all("jobs"), "Job")["backfill"])
    assert job.exec(*job.command) == "", "no call is written to its log"

    def read(path: str) -> bytes:
        return get(api_port, f"/v1/conversations{path}", {"Authorization": f"Bearer {key}"}) or b""

    calls = {call["source"]: call for call in json.loads(read(""))["conversations"]}
    assert [call["status"] for call in calls.values()] == ["complete", "complete"]
    assert read(f"/{calls['lost-card.mp3']['id']}/audio").startswith(b"RIFF"), "the settings file asks for it"
    assert [role for role, pod in (release.pods | {"backfill": job}).items() if pod.data.exists()] == []


def test_the_roles_report_all_that_the_alerts_read(release: Release) -> None:
    scraped = b"".join(get(pod.ports["http"], "/metrics") or b"" for pod in release.pods.values()).decode()
    assert metrics_in(alert_expressions()) - set(re.findall(r"^# TYPE (\w+)", scraped, re.MULTILINE)) == set()
    [stores] = re.findall(r'check=~"(.+?)"', " ".join(alert_expressions()))
    writer = get(release.pods["writer"].ports["http"], "/metrics") or b""
    assert set(re.findall(r'check="(\w+)"', writer.decode())) == set(stores.split("|")), "it has no model to check"


def test_every_role_stops_within_its_grace_period(release: Release) -> None:
    for pod in release.pods.values():
        pod.process.terminate()
    for role, pod in release.pods.items():
        assert pod.process.wait(pod.template["spec"]["terminationGracePeriodSeconds"]) == 0, role
        assert all(json.loads(line) for line in pod.log.read_text().splitlines()), "logs are JSON"
