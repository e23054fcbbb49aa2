"""The languages whose words can be stemmed, and the words that say nothing of a subject."""

from __future__ import annotations

from rulewright.errors import Problem, RulewrightError, suggest

ENGLISH = "english"

CODES = {
    "arabic": "ar", "armenian": "hy", "basque": "eu", "catalan": "ca", "danish": "da", "dutch": "nl", "english": "en",
    "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hindi": "hi", "hungarian": "hu",
    "indonesian": "id", "irish": "ga", "italian": "it", "lithuanian": "lt", "nepali": "ne", "norwegian": "no",
    "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "sr", "spanish": "es", "swedish": "sv",
    "tamil": "ta", "turkish": "tr", "yiddish": "yi", "none": "en",
}  # fmt: skip
"""Each Snowball stemmer, with the code by which sentences are found. Under `none`, a word is its own stem."""

_ENGLISH_STOP_WORDS = """
a an the this that these those some any each every either neither both all no none other others another such same own
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
it its itself they them their theirs themselves anyone anybody anything someone somebody something everyone everything
who whom whose which what whatever whichever when whenever where whereas whereby wherever why how whether
am is are was were be been being do does did done doing have has had having
can cannot could may might must shall should will would ought
isn't aren't wasn't weren't don't doesn't didn't hasn't haven't hadn't can't couldn't won't wouldn't shouldn't
i'm i've i'd we're we've you're you've they're they've
about above across after against along among amongst around as at before behind below beside besides between beyond by
despite down during except for from in into of off on onto out over per since through throughout to toward towards
under until up upon via with within without
and or nor but so yet if then else than because although though unless while however therefore thus hence moreover
not also again already always ever never often here there thereby therein now just only even quite rather very too
much many more most few less least several almost enough perhaps etc
"""
STOP_WORDS = {ENGLISH: frozenset(_ENGLISH_STOP_WORDS.split())}
"""Function words. In other languages they weigh little only because they are so frequent."""


def language_called(name: str) -> str:
    """A language, from its English name or its two-letter code."""
    found = next((language for language, code in CODES.items() if name.casefold() in (language, code)), None)
    if found is None:
        raise RulewrightError(Problem(f"there is no stemmer for {name}", hint=suggest(name, CODES)))
    return found
