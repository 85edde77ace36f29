import json

from doctor.render.machine import machine_json, machine_lines
from probes.model import Compiler, Driver, Gpu, Library, Machine, Toolkit


class Workstation(Machine):
    toolkits = (Toolkit("/h/cuda", "12.4", "$PATH", nvcc="/h/cuda/bin/nvcc", missing=("cublas", "cuda")),)
    driver = Driver("550.54.14", "nvidia-smi")
    gpus = (Gpu("Tesla T4", 75),)
    searched = tuple(f"/h/place-{index}" for index in range(20))

    def installs_of(self, component):
        nccl = Library("nccl", "/h2", "--search", header_version="2.14.3", library_version="2.26.5", cuda="12.8")
        return (nccl,) if component == "nccl" else ()


MACHINE = Workstation()
COMPILERS = (Compiler("gcc", "12", "/usr/bin/gcc", None),)


def test_json():
    report = json.loads(json.dumps(machine_json(MACHINE, COMPILERS)))
    keys = ("component", "version", "cuda", "prefix", "found_via")
    assert [[install[key] for key in keys] for install in report["installs"]] == [
        ["cuda", "12.4", "12.4", "/h/cuda", "$PATH"],
        ["nccl", "2.14.3", "12.8", "/h2", "--search"],
    ]
    assert (report["schema"], report["gpus"]) == (1, [{"name": "Tesla T4", "architecture": 75}])


def test_text_shows_faults_and_where_the_search_went():
    lines = ["".join(text for text, _ in line) for line in machine_lines(MACHINE, COMPILERS, "/h")]
    assert all(len(line) <= 80 and line.isascii() for line in lines)
    text = "\n".join(lines)
    assert "12.4     ~/cuda" in text and "2.14.3   /h2" in text
    assert "lacks headers, cublas, the libcuda stub" in text
    assert "the header is 2.14.3 but the library is 2.26.5" in text
    assert "Looked for cuDNN in: ~/place-0," in text
