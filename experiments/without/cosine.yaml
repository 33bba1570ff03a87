# @package protocol
cosine: false
