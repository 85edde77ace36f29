"""What --markdown hides, and what it must leave alone."""

import pytest

from doctor.render.masking import mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("c++ -I/home/kim/sdk -L/Users/lee/lib", "c++ -I~/sdk -L~/lib"),
        ("-isystem/home/kim/x -Wl,-rpath,/home/kim/y", "-isystem~/x -Wl,-rpath,~/y"),
        ("-I/data/home/kim/x /nfs/home2/k/kim9/y", "-I/data/home/<user>/x /nfs/home2/k/<user>/y"),
        ("/scratch/kim/b and /lustre/scratch/users/lee/b", "/scratch/<user>/b and /lustre/scratch/users/<user>/b"),
        ("-I/mnt/c/Users/Kim Lee/y /c/Users/Kim/z", "-I~/y ~/z"),
        (r"PS C:\Users\Kim Lee> cl C:\\Users\\Kim\\a.cc", r"PS ~> cl ~\\a.cc"),
        ("C:/Users/Kim\n   Lee/x", "~/x"),
        ("C:/Users/kim is not /opt/x", "~ is not /opt/x"),
        ("(base) kim@box:~/caffe$ make", "(base) <user>@box:~/caffe$ make"),
        ("[kim@node1 build]$ ls /work/kim", "[<user>@node1 build]$ ls /work/<user>"),
        ("/home/kim/a /tmp/pytest-of-kim/b /data/Kim/c", "~/a /tmp/pytest-of-<user>/b /data/<user>/c"),
        ("/home/张三/a USER=lee", "~/a USER=<user>"),
        ("https://kim:p@ss@example.com/x.git", "https://<secret>@example.com/x.git"),
        ("https://kim:hunt...", "https://<secret>..."),
        (
            "https://example.com/a?access_token=abc&v=2&sig=x1",
            "https://example.com/a?access_token=<secret>&v=2&sig=<secret>",
        ),
        ("https://example.com/t/ab-1234-5678/main", "https://example.com/t/<secret>/main"),
        ("get --token=abc --password\n  'a b' -u kim:pw", "get --token=<secret> --password\n  <secret> -u <secret>"),
        (
            "-DHF_TOKEN:STRING=abc AWS_SECRET_ACCESS_KEY=d/e",
            "-DHF_TOKEN:STRING=<secret> AWS_SECRET_ACCESS_KEY=<secret>",
        ),
        ('{"api_key": "abc"} Authorization: Bearer abcdef.g', '{"api_key": <secret>} Authorization: Bearer <secret>'),
        ("bad ghp_" + "a1" * 18, "bad <secret>"),
    ],
)
def test_names_and_secrets(text, masked):
    assert mask(text, {}) == masked


@pytest.mark.parametrize("user", ["nvidia", "root", "build", "cuda", "torch", "gcc", "linux"])
def test_other_paths_stay(user):
    text = (
        "/usr/lib/x86_64-linux-gnu/libnvidia-ml.so /opt/nvidia/hpc_sdk /usr/local/cuda-12.4 /usr/bin/gcc /src/build "
        "/v/lib/site-packages/nvidia/nccl /scratch/build --root git@example.com:a/b ssh://git@example.com:22/a "
        "expected ';' before '}' token, unexpected token: x -DUSE_TOKEN=ON TOKENIZERS_PARALLELISM=4 ncclInit@NCCL_2"
    )
    env = {"USER": user, "HOME": f"/home/{user}"}
    assert mask(f"/home/{user}/sdk {text}", env) == f"~/sdk {text}"


def test_a_home_in_an_unusual_place():
    env = {"HOME": "/vol/7/kl", "USER": "kim"}
    assert mask("-I/vol/7/kl/x /vol/7/klm /big/kim/y", env) == "-I~/x /vol/7/klm /big/<user>/y"
