# @package protocol
transforms: [identity]
