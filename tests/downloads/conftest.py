from tests.support.builds import data_directory, directory, output, reader_pool  # noqa: F401
