# @package protocol
dimensionless: false
