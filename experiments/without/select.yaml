# @package protocol
select: false
