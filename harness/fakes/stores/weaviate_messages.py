"""The fields of Weaviate's gRPC messages that the stand-in reads or writes, by their numbers on the wire."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, struct_pb2

# Each field is `number: "name type"`, and `*` repeats it. On the wire an enum is an integer, and a map is a list.
_MESSAGES = {
    "Empty": {},
    "Health": {1: "status int32"},
    "Vectors": {1: "name string", 3: "vector_bytes bytes"},
    "Target": {1: "property string"},
    "Filters": {1: "operator int32", 3: "filters *Filters", 4: "value_text string", 20: "target Target"},
    "Given": {1: "non_ref_properties google.protobuf.Struct"},
    "Object": {1: "uuid string", 3: "properties Given", 4: "collection string", 6: "vector_bytes bytes"},
    "BatchObjectsRequest": {1: "objects *Object"},
    "BatchError": {1: "index int32", 2: "error string"},
    "BatchObjectsReply": {2: "errors *BatchError"},
    "BatchDeleteRequest": {1: "collection string", 2: "filters Filters", 3: "verbose bool", 4: "dry_run bool"},
    "BatchDeleteReply": {3: "matches int64", 4: "successful int64"},
    "NearVector": {4: "vector_bytes bytes", 9: "vectors *Vectors"},
    "SearchRequest": {
        1: "collection string",
        20: "properties Empty",
        21: "metadata Empty",
        30: "limit uint32",
        33: "after string",
        40: "filters Filters",
        43: "near_vector NearVector",
        100: "uses_123_api bool",
        101: "uses_125_api bool",
        102: "uses_127_api bool",
    },
    "Value": {1: "number_value double", 3: "bool_value bool", 13: "text_value string"},
    "Entry": {1: "key string", 2: "value Value"},
    "Properties": {1: "fields *Entry"},
    "PropertiesResult": {3: "target_collection string", 11: "non_ref_props Properties"},
    "Metadata": {1: "id string", 7: "distance float", 8: "distance_present bool", 20: "id_as_bytes bytes"},
    "Result": {1: "properties PropertiesResult", 2: "metadata Metadata"},
    "SearchReply": {2: "results *Result"},
}


def _build() -> dict[str, Any]:
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="weaviate.proto", dependency=[struct_pb2.DESCRIPTOR.name])
    for message, fields in _MESSAGES.items():
        described = file.message_type.add(name=message)
        for number, text in fields.items():
            name, kind = text.replace("*", "").split()
            label = kinds.LABEL_REPEATED if "*" in text else kinds.LABEL_OPTIONAL
            typed = {"type": f"TYPE_{kind.upper()}"} if kind.islower() else {"type_name": f".{kind}"}
            described.field.add(name=name, number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(struct_pb2.DESCRIPTOR.serialized_pb)
    pool.Add(file)
    return {name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in _MESSAGES}


MESSAGES = _build()
