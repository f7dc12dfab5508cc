/* A report's files as a tar archive. It holds no time and no owner, so its bytes never vary. */
#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>

#include "routes/call.h"

enum { NAME_SIZE = 1024, FILE_MODE = 0644 };

static la_ssize_t append_block(struct archive *archive, void *tar, const void *bytes,
                               size_t length) {
    (void)archive;
    return buffer_append(tar, bytes, length) ? (la_ssize_t)length : -1;
}

static bool add_file(struct archive *archive, const char *folder, const QordFile *file) {
    char path[NAME_SIZE];
    if (snprintf(path, sizeof path, "%s/%s", folder, file->name) >= NAME_SIZE)
        return false;
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return false;
    la_ssize_t length = (la_ssize_t)file->text.length;
    archive_entry_copy_pathname(entry, path);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_perm(entry, FILE_MODE);
    archive_entry_set_size(entry, length);
    bool added = archive_write_header(archive, entry) == ARCHIVE_OK &&
                 archive_write_data(archive, file->text.bytes, file->text.length) == length;
    archive_entry_free(entry);
    return added;
}

static bool write_tar(const QordBundle *bundle, Buffer *tar) {
    struct archive *archive = archive_write_new();
    bool written = archive && archive_write_set_format_pax_restricted(archive) == ARCHIVE_OK &&
                   archive_write_open(archive, tar, NULL, append_block, NULL) == ARCHIVE_OK;
    for (size_t i = 0; written && i < bundle->file_count; i++)
        written = add_file(archive, bundle->name, &bundle->files[i]);
    written = written && archive_write_close(archive) == ARCHIVE_OK;
    archive_write_free(archive);
    return written;
}

const Reply *handle_bundle(const Call *call) {
    const Reply *reply;
    QordEstimate *estimate = call_replay(call, &reply);
    if (!estimate)
        return reply;
    QordBundle bundle;
    if (!qord_write_bundle(call->job, estimate, &bundle))
        return problem_of_job(call->job);

    char disposition[NAME_SIZE];
    snprintf(disposition, sizeof disposition, "attachment; filename=\"%s.tar\"", bundle.name);
    Buffer tar = {0};
    if (write_tar(&bundle, &tar))
        reply = reply_new((Reply){MHD_HTTP_OK, "application/x-tar", buffer_text(&tar),
                                  .header_name = MHD_HTTP_HEADER_CONTENT_DISPOSITION,
                                  .header_value = disposition});
    else
        reply = problem_new(MHD_HTTP_INTERNAL_SERVER_ERROR, "the archive could not be written");
    buffer_free(&tar);
    return reply;
}
