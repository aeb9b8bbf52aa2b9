"""The family that mixes any legal reads, stores and updates in rounds."""

from dataclasses import dataclass

from harness.generator.writer import NUMBERS, Writer


@dataclass
class Role:
    """What one loop does with a property or a scalar."""

    name: str
    # "own": read and written at the loop's point alone. "led": the same, and updated at neighbours.
    # "shared": updated anywhere, and not read.
    kind: str
    operator: str


class Rounds(Writer):
    """Any loops, for a fixed number of rounds. No iteration reads where another may write."""

    def __init__(self, draw):
        super().__init__(draw)
        self.types = {name: self.pick(*NUMBERS, "bool") for name in "abcd"}
        self.scalars = {"k": self.pick("int", "long"), "m": self.pick("int", "long", "double")}
        self.grouped = self.chance(0.15)
        self.roles: dict[str, Role] = {}

    def place(self, name, point):
        if name in self.scalars:
            return name
        return f"all[{point}].{name}" if self.grouped else f"{name}[{point}]"

    def readable(self, point):
        kinds = ("own", "led") if point == "p" else ()
        return [name for name in self.types if name not in self.roles or self.roles[name].kind in kinds]

    def term(self, points, extra=()):
        """A small number."""
        point = self.pick(*points)
        scalars = [f"(int)((long){name} % 16)" for name in self.scalars if name not in self.roles]
        fields = [f"(int)((long){self.place(name, point)} % 16)" for name in self.readable(point)]
        rare = ["round", *scalars] if self.chance(0.25) else []
        return self.pick(*fields, *fields, *extra, *rare, f"{point}.x % 13", str(self.draw.randrange(9)))

    def value(self, points, extra=()):
        a, b = self.term(points, extra), self.term(points, extra)
        return self.pick(a, a, f"{a} + 1", f"({a} + {b}) % 16", f"min({a}, {b})", f"({a} > 5 ? {b} : 2)")

    def condition(self, point):
        field = self.place(self.pick(*self.readable(point)), point)
        bound = self.pick("3", "12", *(name for name in self.scalars if name not in self.roles))
        level = self.pick("round", "round", "round + 1", "round / 2", "9 - round", "round % 3", bound)
        return self.pick(
            *(f"{field} == {level}", f"{field} == {level}", f"{field} < {bound}", f"{field} > {bound}"),
            *(f"!{field}", f"{field} != 0", f"{point}.x % 5 == 0"),
        )

    def operator(self, name):
        kind = {**self.types, **self.scalars}[name]
        if kind == "bool":
            return self.pick("|=", "= true", "= false")
        bits = () if kind in ("float", "double") else ("|=", "&=")
        return self.pick("MIN", "MAX", "MIN", "MAX", "+=", "= 7", "claim", *bits)

    def write(self, role, point, value):
        place = self.place(role.name, point)
        if role.operator in ("MIN", "MAX"):
            typed = f"({({**self.types, **self.scalars})[role.name]})({value})"
            flag = "changed = true;" if role.kind == "shared" and self.chance(0.4) else ""
            return self.improvement(role.operator, place, typed, flag)
        if role.operator == "claim":
            return f"if ({place} == 2) {{ {place} = 9; {self.maybe(0.5, 'claims++;')} }}"
        return f"{place} {role.operator};" if " " in role.operator else f"{place} {role.operator} {value};"

    def own_write(self, role, extra):
        value = self.value(["p"], extra)
        if role.kind == "own" and self.chance(0.5):
            return self.write(role, "p", value)
        # The remainder keeps it from spelling an update.
        return f"{self.place(role.name, 'p')} = ({value}) % 15;"

    def guarded(self, probability, point, text):
        return f"if ({self.condition(point)}) {{ {text} }}" if self.chance(probability) else text

    def neighbour_loop(self, extra):
        extra = [*extra, "g.getweight(p, t) % 8"]
        writes = [
            self.guarded(0.25, self.pick("p", "t"), self.write(role, "t", self.value(["p", "p", "t"], extra)))
            for role in self.roles.values()
            if role.kind != "own"
        ]
        if not writes or self.chance(0.15):
            term = self.term(["t"], extra[-1:])
            writes.append(self.pick(f"near = max(near, {term});", f"near += {term};", f"near += {term} > 3;"))
        return f"foreach (t In p.{self.side()}) {{ {' '.join(writes)} }}"

    def loop(self):
        self.roles = {}
        for name in self.draw.sample(list(self.types), self.pick(1, 1, 2, 2, 3)):
            role = Role(
                name, self.pick("own", "own", "shared", "shared", "shared", "led"), self.operator(name)
            )
            if role.kind == "led" and role.operator == "claim":
                role.operator = "+="
            self.roles[name] = role
        if self.chance(0.2):
            name = self.pick(*self.scalars)
            self.roles[name] = Role(name, "shared", self.operator(name))

        extra = ["early"] if self.chance(0.4) else []
        parts = [
            self.guarded(0.3, "p", self.own_write(role, extra))
            for role in self.roles.values()
            if role.kind != "shared"
        ]
        shared = [role for role in self.roles.values() if role.kind != "own"]
        if shared and self.chance(0.2):
            parts += [
                self.write(role, f"g.points[{self.noise('p', 'g.npoints')}]", self.value(["p"], extra))
                for role in shared
            ]
        elif shared or self.chance(0.3):
            visit = self.neighbour_loop(extra)
            parts.insert(self.draw.randint(0, len(parts)), visit)
            if "near" in visit:
                parts = ["int near = 0;", *parts, "seen[p] = near;"]
        if extra:
            parts.insert(0, f"int early = {self.value(['p'])};")
        test = " && ".join(self.condition("p") for _ in range(self.pick(0, 1, 1, 1, 2)))
        return f"foreach (p In g.points) {f'({test})' if test else ''} {{ {' '.join(parts)} }}"

    def first_value(self):
        return self.pick(self.noise("p", 16), self.noise("p", 4), "15 * (p.x > 2)")

    def scalar_step(self):
        somewhere = self.place(self.pick(*self.types), "g.points[round % g.npoints]")
        step = self.pick(
            *("k++;", "k = (k + 5) % 16;", "m = 0;", "m = round;", f"{somewhere} = round % 4;"),
            *(f"k = (long){somewhere} % 16;", "if (round > 4 && !changed) break;", "continue;"),
        )
        return self.pick(f"if (round % 4 == 2) {{ {step} }}", f"if (round == 3) {{ {step} }}", step)

    def body(self):
        if self.grouped:
            fields = " ".join(f"{kind} {name};" for name, kind in self.types.items())
            declarations = f"struct Fields {{ {fields} }}; Fields all[Point(g)];"
        else:
            declarations = " ".join(f"{kind} {name}[Point(g)];" for name, kind in self.types.items())
        first = " ".join(f"{self.place(name, 'p')} = {self.first_value()};" for name in self.types)
        steps = [self.loop() for _ in range(self.pick(1, 2, 2, 3))]
        for _ in range(self.pick(0, 0, 1, 2)):
            step = self.scalar_step()
            steps.insert(len(steps) if step == "continue;" else self.draw.randint(0, len(steps)), step)
        rounds = f"""for (int round = 0; round < {self.pick(4, 9, 12)}; round++) {{ changed = false;
          {" ".join(steps)} {self.maybe(0.5, "if (changed) claims += 1000;")} }}"""
        if self.chance(0.2):
            rounds = f"for (turn In range(2)) {{ {rounds} {self.loop().replace('round', 'turn')} }}"
        shown = ", ".join(self.types) if not self.grouped else "all"
        return f"""{declarations} int seen[Point(g)]; long claims = 0; bool changed = false;
          {" ".join(f"{kind} {name} = 4;" for name, kind in self.scalars.items())}
          foreach (p In g.points) {{ {first} }} {rounds}
          printf("%d %d %d\\n", k, (long)m, claims); output({shown}, seen);"""
