"""Polars as its own users call it: lazy scans with given types, and expressions. TPC-H goes through its SQL."""

import json
import sys

import polars as pl

TYPES = {"int": pl.Int32, "bigint": pl.Int64, "double": pl.Float64, "string": pl.String, "date": pl.Date}


def scan(table):
    # Polars is quicker with floats than with decimals, so it gets those.
    schema = {column["name"]: TYPES.get(column["type"], pl.Float64) for column in table["columns"]}
    if table["format"] == "parquet":
        return pl.scan_parquet(table["path"]).cast(schema)
    if table["format"] == "jsonl":
        return pl.scan_ndjson(table["path"], schema=schema)
    return pl.scan_csv(table["path"], schema=schema, separator=table["delimiter"], has_header=False)


def group_by(tables, request):
    sums = tables["rating"].group_by("movieid").agg(pl.col("rating").sum())
    return sums.filter(pl.col("rating") > request["minimumSum"])


def join(tables, _):
    engineers = tables["users"].filter(pl.col("occupation") == "engineer")
    return tables["rating"].join(engineers, on="userid", coalesce=False)


def rank(tables, _):
    segment = ["service_type", "service_name", "day"]
    keys = ["service_type", "subscriber_id", "service_name", (pl.col("ts") // 10000).alias("day")]
    counts = tables["log"].group_by(keys).agg(pl.col("ts").n_unique().alias("n"))
    place = pl.col("n").rank("min", descending=True).over(segment)
    ranked = counts.with_columns(pl.format("{}/{}", place, pl.len().over(segment)).alias("rank"))
    return ranked.sort([*segment, "n", "subscriber_id"], descending=[False, False, False, True, True])


def duplicates(tables, request):
    pairs = tables["events"].filter(pl.col("time") < request["bound"]).group_by("record", "metric").len()
    totals = pairs.filter(pl.col("len") > 1).group_by("metric").agg((pl.col("len") - 1).sum())
    return totals.sort(["len", "metric"], descending=[True, False])


def sql(tables, request):
    return pl.SQLContext(tables).execute(request["sql"])


QUERIES = {"group-by": group_by, "join": join, "rank": rank, "duplicates": duplicates, "tpch": sql}

for line in sys.stdin:
    request = json.loads(line)
    try:
        tables = {table["name"]: scan(table) for table in request["tables"]}
        QUERIES[request["kind"]](tables, request).sink_csv(request["output"], include_header=False)
        print("{}", flush=True)
    except Exception as error:
        print(json.dumps({"error": str(error)}), flush=True)
