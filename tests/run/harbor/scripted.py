"""A scripted agent and a back end for it. Harbor imports them, in its own Python."""

import json
import os
from pathlib import Path

from harbor.agents.base import BaseAgent
from harbor.environments.podman import PodmanEnvironment


class Agent(BaseAgent):
    """Runs the shell script that SCRIPT names in the container, and says what it printed."""

    @staticmethod
    def name():
        return "scripted"

    def version(self):
        return "1.2"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        context.n_input_tokens, context.n_output_tokens, context.cost_usd = 1200, 34, 0.05
        self._write(instruction, "")
        done = await environment.exec(Path(os.environ["SCRIPT"]).read_text())
        self._write(instruction, done.stdout or "")
        if done.return_code:
            raise RuntimeError(f"the script exited with {done.return_code}")

    def _write(self, instruction, answer):
        facts = f"telemetry={os.environ['HARBOR_TELEMETRY']} key={os.environ['SCRIPTED_API_KEY']}"
        said = (("system", facts), ("user", instruction), ("agent", answer))
        steps = [{"step_id": n, "source": who, "message": text} for n, (who, text) in enumerate(said, 1)]
        trajectory = {"agent": {"name": self.name(), "version": self.version()}, "steps": steps}
        (self.logs_dir / "trajectory.json").write_text(json.dumps(trajectory))


class Offline(PodmanEnvironment):
    """Harbor's Podman back end, with no network at all. It records the policies that it is asked for.

    Harbor's own limit needs a proxy's image from a registry, which the tests do without.
    """

    def __init__(self, *arguments, **options):
        options["extra_docker_compose"] = [Path(__file__).with_name("offline.yaml")]
        super().__init__(*arguments, **options)

    @staticmethod
    def _requires_egress_control(**_policies):
        return False

    @property
    def capabilities(self):
        limits = ("disable_internet", "network_allowlist", "network_allowlist_hostnames")
        return super().capabilities.model_copy(
            update=dict.fromkeys((*limits, "dynamic_network_policy"), True)
        )

    async def _apply_network_policy(self, policy):
        with Path(os.environ["SCRIPT"]).with_name("policies.txt").open("a") as record:
            print(policy.network_mode.value, *policy.allowed_hosts, file=record)
