#include <fmt/ranges.h>

#include "io/particles/star_columns.hpp"
#include "io/particles/star_writer.hpp"

namespace asterism::io {
namespace {

std::vector<std::string> values_of(const StarReader& table) {
  std::vector<std::string> values(table.labels().size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = as_star_value(table.text(i));
  return values;
}

void copy_table(StarReader& table, const TextWriter& write) {
  if (!table.is_loop()) {
    StarPairs pairs(table.block());
    for (std::size_t i = 0; const std::string& label : table.labels())
      pairs.add(label, table.text(i++));
    return write(pairs.text);
  }
  write(format_star_labels(table.block(), table.labels()));
  while (table.next_row()) write(fmt::format("{}\n", fmt::join(values_of(table), " ")));
}

void copy_particles(StarReader& table, const NewImages& images, const TextWriter& write) {
  std::vector<std::string> labels = table.labels();
  const auto column_for = [&](const char* label) {
    if (const StarReader::Column column = table.find({label})) return *column;
    labels.emplace_back(label);
    return labels.size() - 1;
  };
  const bool is_xmipp = is_from_xmipp(table);
  const std::size_t name = column_for(is_xmipp ? "image" : "rlnImageName");
  const std::size_t old_name = images.keeps_old_names
                                   ? column_for(is_xmipp ? "imageOriginal" : "rlnImageOriginalName")
                                   : name;
  write(format_star_labels(table.block(), labels));
  for (std::size_t row = 1, done = 0; done < images.rows.size() && table.next_row(); ++row) {
    if (row != images.rows[done]) continue;
    std::vector<std::string> values = values_of(table);
    values.resize(labels.size());
    values[old_name] = values[name];
    values[name] = as_star_value(fmt::format("{:06}@{}", ++done, images.stack));
    write(fmt::format("{}\n", fmt::join(values, " ")));
  }
}

}  // namespace

void copy_with_images(const TableName& name, const NewImages& images, const TextWriter& write) {
  StarReader particles(name.path);
  find_particle_table(particles, name.block, {.images = false});
  const std::size_t line = particles.line();
  for (StarReader table(name.path); table.next_table();) {
    if (table.line() == line) {
      copy_particles(table, images, write);
    } else if (!image_column(table) && !table.labels().empty()) {
      copy_table(table, write);
    }
  }
}

}  // namespace asterism::io
