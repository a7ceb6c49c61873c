"""Reads the kernels of a PTX file, and follows every path through them."""

import re
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter

_REGISTER = re.compile(r"%[a-z]+\d+")


@dataclass(frozen=True)
class Instruction:
    name: str  # such as ld.global.nc.u64
    operands: str
    is_conditional: bool

    @property
    def loads(self):
        """From memory. A parameter at a fixed place is an operand of the machine's instructions."""
        return self.name.startswith("ld.") and "[%" in self.operands

    @property
    def stores(self):
        return self.name.startswith("st.")

    @property
    def bytes(self):
        vector = re.search(r"\.v(\d)", self.name)
        return int(re.search(r"\d+$", self.name)[0]) // 8 * int(vector[1] if vector else 1)

    @property
    def registers(self):
        """Those that it writes, and those that it reads."""
        if self.stores or self.name.startswith("bra"):
            return [], _REGISTER.findall(self.operands)
        first = re.match(r"\{.*?\}|[^,]*", self.operands)[0]
        return _REGISTER.findall(first), _REGISTER.findall(self.operands[len(first) :])


class Kernel:
    def __init__(self, body):
        self.instructions, self._labels = [], {}
        body = re.sub(r"//.*", "", body)
        for label, guard, name, operands in re.findall(
            r"^(\$\w+):|^\s+\{?\s*(@!?%\w+\s+)?([a-z][\w.]*)\s*([^;]*);", body, re.MULTILINE
        ):
            if label:
                self._labels[label] = len(self.instructions)
            else:
                self.instructions.append(Instruction(name, operands, bool(guard)))

    def _next(self, number):
        one = self.instructions[number]
        ends = one.name == "ret" or one.name.startswith("bra")
        jump = [self._labels[one.operands]] if one.name.startswith("bra") else []
        return jump + [number + 1] * (one.is_conditional or not ends)

    @cached_property
    def _before(self):
        """Each instruction's predecessors, in an order that has those first. A loop raises."""
        before = {number: [] for number in range(len(self.instructions))}
        for number in before:
            for following in self._next(number):
                before[following].append(number)
        return {number: before[number] for number in TopologicalSorter(before).static_order()}

    def _along_paths(self, step):
        """`step` takes an instruction and its predecessors' states, and gives its own."""
        states = {}
        for number, before in self._before.items():
            states[number] = step(self.instructions[number], [states[k] for k in before])
        return states.values()

    def dependent_loads(self):
        """The longest chain of loads in which each needs the one before for its address."""

        def step(one, states):
            depths = dict(states[0]) if states else {}
            for state in states[1:]:
                depths |= {key: max(depth, depths.get(key, 0)) for key, depth in state.items()}
            written, read = one.registers
            depth = max((depths.get(register, 0) for register in read), default=0) + one.loads
            return depths | dict.fromkeys(written, depth) if depth else depths

        return max(max(state.values(), default=0) for state in self._along_paths(step))

    def loads_after_a_store(self):
        def step(one, states):
            has_stored = any(stored for stored, _ in states)
            return has_stored or one.stores, has_stored and one.loads

        return sum(is_late for _, is_late in self._along_paths(step))

    def longest_path(self):
        return max(self._along_paths(lambda _, lengths: max(lengths, default=0) + 1))


def kernels(text):
    """By phase."""
    found = re.findall(r"\.entry _Z\d+(\w+?)_kernel.*?^\{(.*?)^\}", text, re.DOTALL | re.MULTILINE)
    return {phase: Kernel(body) for phase, body in found}
