"""What all families of random programs draw from."""

from abc import ABC, abstractmethod

NUMBERS = ("int", "int", "long", "unsigned", "float", "double")
OPPOSITE = {"outnbrs": "innbrs", "innbrs": "outnbrs", "nbrs": "nbrs"}


class Writer(ABC):
    """Draws the body of a function of the graph `g`."""

    def __init__(self, draw):
        self.draw = draw

    @abstractmethod
    def body(self) -> str: ...

    def pick(self, *choices):
        return self.draw.choice(choices)

    def chance(self, probability):
        return self.draw.random() < probability

    def maybe(self, probability, text):
        return text if self.chance(probability) else ""

    def noise(self, point, limit):
        return f"(int)(hash({point}.x + {self.draw.randrange(1000)}) % {limit})"

    def side(self):
        return self.pick("outnbrs", "outnbrs", "innbrs", "nbrs")

    def graph(self):
        """A declaration, and the name of the graph to walk."""
        if self.chance(0.85):
            return "", "g"
        kept = self.pick("e.weight % 5 != 0", "e.src < e.dst", "(e.src.x + e.dst.x) % 4 != 1")
        return f"Graph<int> h = subgraph (e In g.edges) ({kept});", "h"

    def seeds(self):
        """A condition that few points pass, or many."""
        return self.pick("p.x == 0", "p.x == 0", f"{self.noise('p', 200)} == 0 || p.x == 1", "p.x % 3 == 0")

    def improvement(self, op, place, value, then=""):
        """One spelling of `if (MIN(place, value)) then`."""
        better, worse = ("<", ">") if op == "MIN" else (">", "<")
        store = f"{{ {place} = {value}; {then} }}"
        spellings = [
            f"if ({op}({place}, {value})) {{ {then} }}",
            f"if ({value} {better} {place}) {store}",
            f"if ({place} {worse} {value}) {store}",
            f"if ({place} {better}= {value}) {{}} else {store}",
            f"if ({value} {better} {place}) {{ if ({op}({place}, {value})) {{ {then} }} }}",
            f"{{ bool won = {op}({place}, {value}); int odd = p.x % 2; if (won && odd < 2) {{ {then} }} }}",
        ]
        if not then:
            spellings += [
                f"{op}({place}, {value});",
                f"{place} = {op.lower()}({place}, {value});",
                f"{place} = {value} {better} {place} ? {value} : {place};",
            ]
        if then.startswith("changed = true;"):
            rest = then.removeprefix("changed = true;")
            flagged = f"{op}({place}, {value}, changed)"
            spellings += 2 * [f"if ({flagged}) {{ {rest} }}" if rest.strip() else f"{flagged};"]
            spellings.append(f"while (true) {{ if ({place} {better}= {value}) break; {store} break; }}")
            if not rest.strip():
                spellings.append(f"changed |= {op}({place}, {value});")
        return self.pick(*spellings)

    def until_settled(self, body):
        """Repeats `body` while it sets `changed`, and counts in `rounds`."""
        loop = self.pick(
            f"while (changed) {{ changed = false; {body} rounds++; }}",
            f"do {{ changed = false; {body} rounds++; }} while (changed);",
            f"for (;; rounds++) {{ changed = false; {body} if (!changed) break; }}",
            f"for (; changed && rounds < 100000; rounds++) {{ changed = false; {body} }}",
            f"while (changed) {{ changed = false; {body} assert(++rounds < g.npoints + 90000); }}",
        )
        return f"bool changed = true; int rounds = 0; {loop}"
