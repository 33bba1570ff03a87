# @package protocol
relative: false
