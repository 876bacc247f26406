"""The several ways to spell one image."""

from fnmatch import fnmatchcase
from functools import lru_cache

from k8sim_events.objects.fit import with_tag


@lru_cache(maxsize=4096)
def image_matches(image: str, pattern: str) -> bool:
    return fnmatchcase(image, pattern) or fnmatchcase(full_name(image), full_name(pattern))


@lru_cache(maxsize=4096)
def full_name(image: str) -> str:
    """An image as the container runtime lists it: `nginx` is `docker.io/library/nginx:latest`."""
    first, slash, _ = image.partition("/")
    if not slash:
        image = f"docker.io/library/{image}"
    elif "." not in first and ":" not in first and first != "localhost":
        image = f"docker.io/{image}"
    return with_tag(image)
