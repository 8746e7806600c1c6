"""General words of English and of code review. Only a word's first eight letters are compared."""

STOP_WORDS = """
a about above after again all also although always an and any are as at be because been before being below
between both but by can cannot could did do does doesn doing don done e each eg either else etc even ever for
from g had has have having here how however ie if in instead into is isn it its itself just like likely may
might more most much must need needs no nor not now of on once one only or other our out over own per please
possible possibly potential rather s same should since so some still such t than that the their them then
there therefore these they this those though through thus to too under unless until up upon us use used uses
using very via was we were what when where whether which while who why will with within without won would yet
you your
bug bugs case cases cause caused causes causing code consider currently ensure file function issue issues
lead leading leads line lines make makes making method problem result resulting
"""

# Different words for one idea.
IDEAS = {
    "null": "null nil none undefined npe nullable",
    "crash": "crash crashes panic panics throw throws thrown raise raises exception",
    "waiting": "await awaited unawaited async asynchronous promise promises",
    "absent": "missing lacks lack omits omitted absent",
    "wrong": "wrong incorrect invalid",
    "mismatch": "mismatch inconsistent differs different",
    "reversed": "inverted reversed swapped opposite backwards",
    "checking": "validate validation check checks checking checked verify guard",
}

# Ideas that a bug's description would mention if the bug were about them.
TOPICS = {
    "concurrency": "race racy concurrent thread threads atomic atomically lock locks mutex simultaneous"
    " synchronization deadlock",
    "security": "security insecure vulnerability attack attacker injection xss ssrf csrf exploit"
    " untrusted unsanitized unescaped traversal",
    "spelling": "typo misspelled misspelling spelling",
    "dead code": "unreachable dead unused redundant",
    "documentation": "docstring javadoc documentation comment docs",
    "style": "style stylistic naming rename renamed renaming readability unclear descriptive whitespace"
    " indentation convention cosmetic nit nitpick lint refactor",
    "speed": "slow slower inefficient performance quadratic",
}
