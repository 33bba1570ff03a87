"""What is done around any engine: transforms of the data, and their symbolic inverse."""

from runner.protocols.physics import Physics
from runner.protocols.raw import Raw

Protocol = Raw | Physics
