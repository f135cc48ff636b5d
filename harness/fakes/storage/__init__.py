"""Stand-ins for cloud storage. S3 is a real moto, in `harness.services.moto`."""
