# @package protocol
restarts: false
