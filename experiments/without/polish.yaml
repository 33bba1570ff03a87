# @package protocol
polish: false
