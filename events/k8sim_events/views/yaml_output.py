"""YAML that kubectl reads back as it was meant."""

import re
from typing import Any

import yaml

# Beyond what PyYAML would quote, kubectl takes `y`, `n`, `1e3` and `0o17` for other than text.
_NOT_TEXT = re.compile(r"[yYnN]|[-+]?(0[oO][0-7_]+|[0-9._]+([eE][-+]?[0-9]+)?)")
_TEXT = "tag:yaml.org,2002:str"


class _Dumper(yaml.CSafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        tag = self.resolve(yaml.ScalarNode, text, (True, False))
        misread = tag != _TEXT or _NOT_TEXT.fullmatch(text)
        return yaml.ScalarNode(_TEXT, text, style='"' if misread else "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(tree: Any) -> str:
    return yaml.dump(tree, Dumper=_Dumper, allow_unicode=True).removesuffix("\n")
