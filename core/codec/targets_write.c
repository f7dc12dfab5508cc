#include "codec/writer.h"

static json_t *strings_json(Job *job, const char *const *strings) {
    json_t *list = json_array();
    for (; *strings; strings++)
        push(job, list, json_string(*strings));
    return list;
}

static json_t *device_json(Job *job, const Device *device) {
    Target target;
    if (!target_of_device(job, device, device->parts[0], &target))
        return NULL;
    json_t *boards = json_array(), *budget = json_object();
    for (const Board *board = device->boards; board->name; board++)
        push(job, boards, json_string(board->name));
    put_resources(job, budget, &target.budget);
    return json_pack("{s:s, s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:i, s:s, s:o}", "sku", target.sku,
                     "target_name", target.name, "family", family_names[target.family], "device",
                     device->device, "parts", strings_json(job, device->parts), "boards", boards,
                     "clock_mhz", number_json(target.clock_mhz), "budget", budget, "slrs",
                     device->slrs, "status", device->status, "sources",
                     strings_json(job, device->sources));
}

bool qord_write_targets(QordJob *job, QordText *json) {
    json_t *targets = json_array();
    for (const Device *device = devices; device->device; device++)
        push(job, targets, device_json(job, device));
    return write_document(job, json_pack("{s:o}", "targets", targets), JSON_INDENT(1), json);
}
