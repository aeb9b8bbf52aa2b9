"""Families that each vary one pattern which the passes look for."""

from harness.generator.writer import NUMBERS, OPPOSITE, Writer


class FixedPoint(Writer):
    """Monotone offers, made until nothing changes. Whatever disturbs them leaves one fixed point."""

    def __init__(self, draw):
        super().__init__(draw)
        self.type = self.pick(*NUMBERS)
        paths = [
            ("MIN", "INF", "0", "{x} + {w}"),
            ("MIN", "INF", "0", "{x} + {w} + toll"),
            ("MIN", "INF", "p.x % 7", "{x} + 1"),
            ("MIN", "INF", "0", "max({x}, {w})"),
            ("MIN", "INF", "p.x", "{x}"),
            ("MAX", "0", "5000", "min({x}, {w})"),
            ("MAX", "0", "p.x + 1", "{x}"),
        ]
        if self.type != "unsigned":
            # Heights make edges negative, but no cycle.
            paths += [
                ("MIN", "INF", "0", "{x} + {w} + height[p] - height[t]"),
                ("MAX", "0", "900", "{x} - {w}"),
            ]
        if self.type == "double":
            paths += 2 * [
                ("MAX", "0", "1", "{x} * ({w} % 3 == 0 ? 1 : 0.5)"),
                ("MAX", "0", "1", "{x} * (1 - {w} / 2048.0)"),
            ]
        self.op, self.worst, self.first, self.offer = self.pick(*paths)
        self.declaration, self.walked = self.graph()
        self.seeded = self.seeds()

    def reached(self):
        if self.op == "MAX":
            return self.pick("x[p] > 0", "x[p] != 0")
        return self.pick("x[p] < INF", "x[p] != INF", "x[p] < INF", "x[p] < limit")

    def relax(self, then, weight):
        """`p` makes `t` an offer. A companion follows from the offer, so that ties do not show."""
        value = f"({self.type})({self.offer.format(x='x[p]', w=weight)})"
        named = self.chance(0.5)
        offer = "offer" if named else value
        if named and self.chance(0.5):
            then += " tag[t] = offer;"
        text = self.improvement(self.op, "x[t]", offer, then)
        if named:
            text = f"{self.type} offer = {value}; {text}"
        skipped = self.pick("height[t] % 8 == 0", f"{weight} % 7 == 0")
        return self.pick(
            text, text, text, f"if ({skipped}) continue; {text}", f"if (!({skipped})) {{ {text} }}"
        )

    def sweep(self):
        graph, side = self.walked, self.side()
        weight = f"{graph}.getweight(p, t)"
        form = self.pick("push", "push", "push", "pull", "edges")
        if form == "edges":
            return f"""foreach (e In {graph}.edges) {{ Point p = e.src; Point t = e.dst;
              if ({self.reached()}) {{ {self.relax("changed = true;", "e.weight")} }} }}"""
        if form == "pull":
            return f"""foreach (t In {graph}.points) foreach (p In t.{side})
              if ({self.reached()}) {{ {self.relax("changed = true;", weight)} }}"""
        then = "changed = true;" + self.maybe(0.1, " if (t.x % 32 == 5) stop = true;")
        start, leave = ("bool stop = false;", "if (stop) break;") if "stop" in then else ("", "")
        return f"""foreach (p In {graph}.points) ({self.reached()}) {{ {start}
          foreach (t In p.{side}) {{ {leave} {self.relax(then, weight)} }} }}"""

    def disturbance(self):
        """A second writer offers 3, and may come before or after an equal offer with its companion."""
        when = f"rounds == {self.pick(0, 1, 3)}"
        event = self.pick(
            f"foreach (p In g.points) (!({self.seeded})) {{ x[p] = {self.worst}; tag[p] = 0; }}",
            f"foreach (p In g.points) (p.x % 97 == 2) {self.op}(x[p], 3);",
            f"{self.op}(x[g.points[g.npoints - 1]], 3);",
            "toll = 0;",
            "limit = 4000;",
        )
        return f"if ({when}) {{ {event} }} if (rounds <= 3) changed = true;"

    def repeated(self):
        graph = self.walked
        visit = f"foreach (t In p.{self.side()})"
        weight = f"{graph}.getweight(p, t)"
        form = self.pick(
            "plain", "plain", "plain", "disturbed", "disturbed", "two flags", "one flag", "worklist"
        )
        if form == "plain":
            return self.until_settled(self.sweep())
        if form == "disturbed":
            return self.until_settled(self.sweep() + self.disturbance())
        if form == "worklist":
            return f"""Collection work[Point]; foreach (p In g.points) ({self.seeded}) work.add(p);
              foreach (p In work) foreach (e In {graph}.points[p.x].outedges) {{ Point t = e.dst;
                {self.relax("work.add(t);", "e.weight")} }}"""
        start = (
            f"bool active[Point(g)]; bool next[Point(g)]; foreach (p In g.points) active[p] = {self.seeded};"
        )
        if form == "one flag":
            body = f"""foreach (p In {graph}.points) (active[p]) {{ active[p] = false;
              {visit} {{ {self.relax("changed = true; active[t] = true;", weight)} }} }}"""
        else:
            body = f"""foreach (p In {graph}.points) (active[p])
              {visit} {{ {self.relax("changed = true; next[t] = true;", weight)} }}
              foreach (p In g.points) {{ active[p] = next[p]; next[p] = false; }}"""
        return start + self.until_settled(body)

    def body(self):
        search = f"""foreach (p In g.points) {{
            tag[p] = 0; x[p] = {self.worst}; if ({self.seeded}) x[p] = {self.first}; }}
          {self.repeated()}"""
        if self.chance(0.25):
            search = f"""for (int turn = 0; turn < 2; turn++) {{ toll = 5 + turn; limit = 300; {search}
              foreach (p In g.points) (x[p] != {self.worst})
                height[p] += (long)x[p] % 5 * (turn + 1) + 8; }}"""
        return f"""{self.declaration} {self.type} x[Point(g)]; {self.type} tag[Point(g)];
          int height[Point(g)];
          int toll = 5; int limit = 300; foreach (p In g.points) height[p] = {self.noise("p", 200)};
          {search} foreach (p In g.points) (x[p] == 3) tag[p] = 0;
          output(x, tag, height);"""


class Levels(Writer):
    """A search level by level, perhaps with a count of paths and a way back."""

    def discovery(self):
        found = "changed = true;" + self.maybe(0.3, " found++;") + self.maybe(0.3, " when[t] = level;")
        return self.pick(
            f"if (depth[t] == far) {{ depth[t] = level + 1; {found} }}",
            f"if (depth[t] == far) {{ depth[t] = depth[p] + 1; {found} }}",
            f"single (seen[t]) {{ depth[t] = level + 1; {found} }}",
            f"if (!seen[t]) {{ seen[t] = 1; depth[t] = level + 1; {found} }}",
            self.improvement("MIN", "depth[t]", "level + 1", "changed = true;"),
        )

    def body(self):
        declaration, graph = self.graph()
        key, side = self.pick("int", "int", "long", "unsigned", "char"), self.side()
        current = self.pick("depth[p] == level", "level == depth[p]", "depth[p] + 1 == level + 1")
        outer = f"foreach (p In {graph}.points) ({current}{self.maybe(0.2, ' && p.x % 11 != 3')})"
        form = self.pick("push", "push", "push", "paths", "buckets", "pull", "queue")
        step = f"{outer} foreach (t In p.{side}) {{ {self.discovery()} }}"
        if form == "paths":
            step = f"""{outer} foreach (t In p.{side}) {{
              if (depth[t] == far) {{ depth[t] = level + 1; changed = true; }}
              if (depth[t] == level + 1) paths[t] += paths[p]; }}"""
        elif form == "buckets":
            step = f"""{outer} foreach (t In p.{side}) MIN(depth[t], level + 1 + {graph}.getweight(p, t) % 4);
              changed = true;"""
        elif form == "pull":
            step = f"""foreach (t In {graph}.points) (depth[t] == far)
              foreach (p In t.{side}) if ({current}) {{
              depth[t] = level + 1; changed = true; {self.maybe(0.7, "break;")} }}"""
        elif form == "queue":
            step = f"""Collection next[Point];
              foreach (q In queue) {{ Point p = {graph}.points[q.x]; foreach (t In p.{side})
                single (seen[t]) {{ depth[t] = level + 1; next.add(t); }} }}
              {self.pick("swap(queue, next);", "queue = next;")} changed = queue.size > 0;"""
        back = f"""for (; level >= 0; level -= {self.pick(1, 1, 2)}) {outer} foreach (t In p.{side})
          if (depth[t] == level + 1) paths[p] += paths[t] + 1;"""
        return f"""{declaration} const int far = 120; {key} depth[Point(g)] = far; int seen[Point(g)];
          int when[Point(g)]; unsigned long paths[Point(g)]; long found = 0; Collection queue[Point];
          foreach (p In g.points) ({self.seeds()}) {{
            depth[p] = 0; seen[p] = 1; paths[p] = 1; queue.add(p); }}
          int level = 0;
          for (bool changed = true; changed && level < {self.pick(3, 100, 100)}; level++) {{
            changed = false; {step} }}
          {self.maybe(0.4, back)}
          printf("%d %d\\n", level, found); output(depth, when, paths);"""


class Sums(Writer):
    """Rounds of sums over neighbours."""

    def body(self):
        declaration, graph = self.graph()
        number, side = self.pick(*NUMBERS), self.side()
        weight = f"{graph}.getweight(p, t) % 4"
        form = self.pick("push", "push", "pull", "own", "spread")
        own = "r" if form in ("push", "spread") and self.chance(0.6) else "x[p]"
        term = self.pick(own, own, f"{own} * 2 + round", f"{own} * ({weight})", f"{own} + fixed[t]", "1")
        guard = self.pick("", "", "", "if (round != 1)", "if (p.x % 3 != 0)", "if (fixed[p] > 2)")
        points = f"foreach (p In {graph}.points)"
        if form == "push":
            step = f"""{points} {{ {number} r = x[p]; {self.pick("", "x[p] = 1;", "MIN(x[p], 4);")}
              {guard} foreach (t In p.{side}) sum[t] {self.pick("+=", "+=", "= sum[t] +")} {term}; }}"""
        elif form == "spread":
            step = f"""{points} {{ {number} r = x[p]; x[p] = {self.pick("0", "x[p] * 2", "fixed[p]")};
              {guard} foreach (t In p.{side}) x[t] += {term.replace("x[p]", "r")}; }}"""
        elif form == "pull":
            step = f"""foreach (t In {graph}.points) {{ {number} total = 0;
              foreach (p In t.{side}) total += {term}; sum[t] = total; }}"""
        else:
            step = f"foreach (t In {graph}.points) foreach (p In t.{side}) sum[t] += {term};"
        return f"""{declaration} {number} x[Point(g)]; {number} sum[Point(g)]; int fixed[Point(g)];
          foreach (p In g.points) {{ x[p] = {self.noise("p", 16)}; fixed[p] = {self.noise("p", 8)}; }}
          for (int round = 0; round < {self.pick(2, 5, 20)}; round++) {{ {step}
            {self.pick("long", "double")} all = 0;
            foreach (p In g.points) {{ x[p] = (long)(x[p] + sum[p]) % 61; sum[p] = 0; all += (long)x[p]; }}
            {self.pick("", "if ((long)all % 5 == 0) break;", 'printf("%d ", (long)all);')} }}
          output(x);"""


class Peeling(Writer):
    """Takes away the points of low degree, for a rising bound."""

    def body(self):
        side = self.side()
        low = self.pick("alive[p] && degree[p] < k", "degree[p] <= k - 1 && alive[p] == true")
        lower = self.pick(
            "degree[t]--;", "degree[t] -= 1;", "ADD(degree[t], -1);", "if (t != p) --degree[t];"
        )
        peel = f"""foreach (p In g.points) ({low}) {{ alive[p] = false; core[p] = k; changed = true;
          foreach (t In p.{side}) {lower} }}"""
        return f"""{self.pick("int", "long", "double")} degree[Point(g)]; int core[Point(g)];
          bool alive[Point(g)] = true; foreach (p In g.points) foreach (t In p.{OPPOSITE[side]}) degree[p]++;
          for (int k = 1; k < 12; k += {self.pick(1, 1, 3)}) {{ {self.until_settled(peel)} }}
          output(core, degree);"""


class Structure(Writer):
    """Sets, `hasEdge` and properties of edges."""

    def body(self):
        declaration, graph = self.graph()
        asked = self.pick("p, w", "w, p", "t, w")
        test = f"{graph}.hasEdge({asked}){self.maybe(0.3, f' && !{graph}.hasEdge(w, p)')}"
        step = self.pick(
            f"""foreach (p In {graph}.points) (p.x % 4 == round)
              foreach (t In p.outnbrs) (t.x > 40 || t.x < 5) foreach (w In t.{self.side()})
                if ({test}) {{ count[{self.pick("p", "t", "w")}]++; total++; }}""",
            f"""foreach (e In {graph}.edges) (e.weight % 9 == round) if (s.Union(e.src, e.dst)) total++;
              foreach (p In g.points) count[p] += s.find(p).x;""",
            f"""foreach (p In g.points) foreach (e In p.{self.pick("outedges", "inedges")})
                load[e] += count[e.src] % 5 + e.weight % 3;
              foreach (e In g.edges)
                {self.improvement("MAX", "count[e.dst]", "load[e]").replace("p.x", "1")}""",
        )
        return f"""{declaration} Set s[Point(g)]; long count[Point(g)]; long load[Edge(g)]; long total = 0;
          for (int round = 0; round < 3; round++) {{ {step} }} printf("%d\\n", total); output(count);"""


class Collections(Writer):
    """Worklists, collections of an iteration's own, loops over ranges, and winners among all points."""

    def body(self):
        side = self.side()
        each_chosen = self.pick(
            "foreach (p In chosen) {", "foreach (i In range(chosen.size)) { Point p = chosen[i];"
        )
        step = self.pick(
            f"""Collection work[Entry]; {self.maybe(0.6, f"work.OrderByIntValue(cost, {self.pick(0, 6)});")}
              x = INF; Entry first; first.point = g.points[round % g.npoints];
              x[first.point] = 0; work.add(first);
              foreach (entry In work) {{ Point p = entry.point; if (entry.cost > x[p]) continue;
                foreach (t In p.{side}) {{ Entry next; next.point = t;
                  next.cost = entry.cost + g.getweight(p, t);
                  {self.improvement("MIN", "x[t]", "next.cost", "work.add(next);")} }} }}""",
            f"""foreach (p In g.points) (x[p] % 3 == round) {{ Collection near[int];
                foreach (t In p.{side}) near.add(y[t] % 50);
                near.sort(); if (near.size > 0) x[p] += near[near.size / 2]; }}
              {self.pick("swap(x, y);", "y = x;", "")}""",
            f"""Collection chosen[Point]; foreach (p In g.points) (x[p] % 4 == round) chosen.add(p);
              {each_chosen}
                foreach (t In p.{side}) {self.pick("x[t] += y[p] % 7;", "MAX(x[t], y[p]);")} }}
              total += chosen.size;""",
            f"""long best = 0; Point winner; foreach (p In g.points) foreach (t In p.{side})
                {self.improvement("MAX", "best", "100000L * (x[p] + y[t]) + p.x", "winner = p;")}
              if (winner != NONE) {{ x[winner] = 0; total += winner.x; }}""",
            f"""int counts[8]; foreach (i In range({self.pick(0, 1)}, g.npoints)) {{ Point p = g.points[i];
                counts[x[p] % 8] += y[p] % 3; x[p] += i % 5; }}
              foreach (p In g.points) y[p] += counts[p.x % 8] % 9;""",
        )
        return f"""struct Entry {{ int cost; Point point; }};
          int x[Point(g)]; int y[Point(g)]; long total = 0;
          foreach (p In g.points) {{ x[p] = {self.noise("p", 100)}; y[p] = {self.noise("p", 100)}; }}
          for (round In range(3)) {{ {step} }} printf("%d\\n", total); output(x, y);"""


class Changes(Writer):
    """Changes a copy of the graph in rounds. New points are known by their labels, not by their indices."""

    def chosen(self, modulus):
        return f"(label[e.src] + 3 * label[e.dst] + e.weight) % {modulus} == round"

    def change(self):
        side = self.pick("outedges", "inedges")
        return self.pick(
            f"foreach (e In h.edges) ({self.chosen(5)}) h.delEdge(e);",
            f"foreach (p In h.points) foreach (e In p.{side}) ({self.chosen(7)}) "
            "h.addEdge(e.dst, e.src, load[e]);",
            "foreach (p In h.points) (label[p] % 23 == round + 1) h.delPoint(p);",
            f"""foreach (e In h.edges) ({self.chosen(31)}) {{ Point q = h.addPoint();
                label[q] = (label[e.src] + e.weight) % 997 + 1; h.addEdge(e.src, q, 2); h.addEdge(q, e.dst);
                {self.maybe(0.5, "h.delEdge(e);")} }}""",
            f"for (e In h.points[0].{side}) (e.weight % 2 == round % 2) h.delEdge(e);",
            "{ Point q = h.addPoint(); label[q] = 5; load[h.addEdge(h.points[0], q, round)] = 9; }",
            f"""Collection doomed[Edge(h)]; foreach (e In h.edges) ({self.chosen(11)}) doomed.add(e);
              h.addEdge(h.points[0], h.points[0], 4); foreach (e In doomed) h.delEdge(e);""",
        )

    def body(self):
        side = self.side()
        search = f"""foreach (p In h.points) (x[p] < INF) foreach (t In p.{side}) {{
          {self.improvement("MIN", "x[t]", "x[p] + h.getweight(p, t)", "changed = true;")} }}"""
        look = self.pick(
            f"x = INF; x[h.points[0]] = 0; {self.until_settled(search)}",
            f"foreach (p In h.points) {{ x[p] = 0; foreach (t In p.{side}) x[p] += label[t]; }}",
            """foreach (e In h.edges) load[e] = (load[e] + e.weight + label[e.dst]) % 50;
              foreach (p In h.points) foreach (e In p.inedges) x[p] += load[e] + h.hasEdge(p, e.src);""",
        )
        changes = " ".join(f"{{ {self.change()} }}" for _ in range(self.pick(1, 2, 3)))
        return f"""Graph<int> h = g; {self.maybe(0.3, "h.makeUndirected();")}
          int label[Point(h)]; int x[Point(h)]; int load[Edge(h)] = 3;
          foreach (p In h.points) label[p] = p.x;
          for (int round = 0; round < 3; round++) {{ {changes} {look} unsigned long sum = 0;
            foreach (p In h.points) sum += hash(1000L * x[p] + label[p]);
            printf("%d %d %d\\n", h.npoints, h.nedges, sum); }}"""


class Features(Writer):
    """Rows of matrices as features of points, and a vector that all points update."""

    def body(self):
        real, width, side = self.pick("float", "double"), self.pick(1, 3), self.side()
        step = self.pick(
            f"foreach (t In p.{side}) for (j In range(f.cols)) next[p][j] += f[t][j];",
            f"foreach (t In p.{side}) next[t][p.x % f.cols] += f[p][0];",
            f"foreach (t In p.{side}) {{ {self.improvement('MAX', 'next[t][0]', 'f[p][f.cols - 1]')} }}",
        )
        return f"""Matrix<{real}> f(g, {width}), next(g, {width}); Vector<long> counts(5);
          foreach (p In g.points) for (j In range(f.cols)) f[p][j] = {self.noise("p", 4)} + j;
          for (int round = 0; round < 3; round++) {{
            foreach (p In g.points) ({self.pick("true", self.seeds())}) {{ {step} }}
            foreach (p In g.points) {{
              for (j In range(f.cols)) next[p][j] = (long)next[p][j] % 7;
              counts[(int)next[p][0] % 5] += 1;
            }}
            {self.pick("swap(f, next);", "f = next;")}
          }}
          long last[Point(g)]; foreach (p In g.points) last[p] = f[p][f.cols - 1];
          for (i In range(counts.size)) printf("%d\\n", counts[i]);
          output(last);"""


class Sections(Writer):
    """Two fixed points at once, on one graph or two, which may share a scalar."""

    def section(self, graph, name, total):
        offer = self.improvement("MIN", f"{name}[t]", f"{name}[p] + {self.pick(0, 1)}", "changed = true;")
        loop = f"foreach (p In {graph}.points) ({name}[p] < INF) foreach (t In p.{self.side()}) {{ {offer} }}"
        return f"""section {{ foreach (p In {graph}.points) ({self.seeds()}) {name}[p] = p.x % 7;
          {self.until_settled(loop)}
          foreach (p In {graph}.points) ({name}[p] < INF) {total} += {name}[p]; }}"""

    def body(self):
        declaration, graph = self.graph()
        return f"""{declaration} int a[Point(g)] = INF; int b[Point({graph})] = INF; long k = 0; long m = 0;
          parallel sections {{
            {self.section("g", "a", "k")} {self.section(graph, "b", self.pick("m", "m", "k"))} }}
          printf("%d %d\\n", k, m); output(a); output(b);"""
