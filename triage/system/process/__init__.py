"""The only place that starts a process: never through a shell, always under limits."""

from triage.system.process.model import Finished as Finished
from triage.system.process.model import Limits as Limits
from triage.system.process.model import Stop as Stop
from triage.system.process.model import Usage as Usage
from triage.system.process.model import as_fault as as_fault
from triage.system.process.running import Pool as Pool
from triage.system.process.running import default_memory as default_memory
from triage.system.process.running import raise_if_stopped as raise_if_stopped
from triage.system.process.running import run as run
from triage.system.process.temporary import keep_temps as keep_temps
from triage.system.process.temporary import lasting_scratch as lasting_scratch
from triage.system.process.temporary import scratch as scratch
from triage.system.process.temporary import scratch_root as scratch_root
from triage.system.process.temporary import settle as settle
from triage.system.process.temporary import staged as staged
