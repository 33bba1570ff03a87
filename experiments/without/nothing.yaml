# @package protocol
{}
