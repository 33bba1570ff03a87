# @package protocol
scale: false
