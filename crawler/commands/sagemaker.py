import argparse
from pathlib import Path

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from pagetruth.records.errors import InputError


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Pack a model for SageMaker's XGBoost container, and deploy it to an endpoint"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--model", default="", help="a path or s3://; the shipped one if none")
        parser.add_argument("--pack", type=Path, metavar="FILE", help="only write model.tar.gz")
        parser.add_argument("--endpoint", help="the endpoint to create or update")
        parser.add_argument("--role", help="the ARN of a role with which SageMaker reads the store")
        parser.add_argument("--instance-type", default="ml.m5.large", help="by default %(default)s")
        parser.add_argument("--image", help="the container; by default AWS's XGBoost 1.7-1")

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from classifier.sagemaker.deploy import deploy, pack
        from classifier.scorer import open_model
        from pagetruth.store.files import open_store

        model = open_model(opts.model)
        if opts.pack:
            try:
                opts.pack.write_bytes(pack(model))
            except OSError as error:
                raise InputError(f"Cannot write {opts.pack}: {error.strerror}") from error
            print(f"Packed {model.version} into {opts.pack}")
        elif opts.endpoint and opts.role:
            print(f"Deploying {model.version}. That takes some minutes.", flush=True)
            store = open_store(settings["STORE_URI"])
            deploy(model, store, opts.endpoint, opts.role, opts.instance_type, opts.image)
            print(f"Use it with -s SCORER_URI=sagemaker://{opts.endpoint}")
        else:
            raise InputError("Give --endpoint NAME and --role ARN, or --pack FILE.")
