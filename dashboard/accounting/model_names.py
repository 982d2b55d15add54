"""The spellings under which a model name is looked up. Nothing is matched by prefix or likeness."""

import re

_HOSTS = (
    "anthropic|azure|azure_ai|bedrock|deepseek|gemini|github_copilot|google|kimi-code|moonshot|moonshotai"
    "|openai|openrouter|vertex_ai|x-ai|xai|z-ai|zai"
)
_BEDROCK_REGIONS = "apac|au|eu|global|in|jp|us|us-gov"
_BEDROCK_MAKERS = "anthropic|moonshot|moonshotai|openai|xai|zai"

_CONTEXT_SIZE = re.compile(r"\[1m\]$")
_HOST_PREFIX = re.compile(rf"^(?:(?:{_HOSTS})/)+")
_BEDROCK = re.compile(rf"^(?:(?:{_BEDROCK_REGIONS})\.)?(?:{_BEDROCK_MAKERS})\.(.+?)(?:-v\d(?::\d)?)?$")
_SNAPSHOT = re.compile(r"-(?:20\d\d(-?)(?:0[1-9]|1[0-2])\1(?:0[1-9]|[12]\d|3[01]))$")
_SEPARATORS = re.compile(r"[\s._@-]+")


def fold(name: str) -> str:
    """The name with letter case and separators evened out."""
    return _SEPARATORS.sub("-", name.strip().lower())


def spellings(name: str) -> list[str]:
    """Folded names to try, most specific first, so that a price for one snapshot or host wins."""
    plain = _CONTEXT_SIZE.sub("", name.strip().lower()).removesuffix("@default")
    hosted = fold(plain)
    bare = fold(_BEDROCK.sub(r"\1", _HOST_PREFIX.sub("", plain)))
    return [fold(name), hosted, _SNAPSHOT.sub("", hosted), bare, _SNAPSHOT.sub("", bare)]


def is_grok(name: str) -> bool:
    return "grok" in name.lower()
