#pragma once

#include <gmock/gmock.h>

#include "support/jobs/commands.hpp"

namespace support {

/// A scratch folder with the files that releases stored. Later ones use the inputs of the first.
class StoredFiles : public testing::Test {
 protected:
  StoredFiles(std::initializer_list<const char*> releases) {
    for (const char* release : releases) {
      fs::copy(source_folder() / "tests/released" / release / "stored", ".",
               fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    }
    run_ok("bash expand");
  }

  static void expect_resumption(const std::string& line, const std::string& progress) {
    const Outcome outcome = run(line);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::HasSubstr("which has " + progress));
  }

  static double map_error(const char* expected) {
    return relative_error(read_cube("x.mrc"), read_cube(expected));
  }

  static double slice_error(const char* expected) {
    return relative_error(read_dataset("x.h5", "/entry/data/data"),
                          read_dataset(expected, "/entry/data/data"));
  }

  /// Every object and attribute that the release wrote must still be written.
  static void expect_layout_of(const char* stored, const char* written) {
    EXPECT_THAT(list_objects(written), testing::IsSupersetOf(list_objects(stored)));
  }

 private:
  static std::vector<std::string> list_objects(const char* path) {
    std::vector<std::string> names = {"."};
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const auto keep = [](hid_t, const char* name, const auto*, void* list) -> herr_t {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    EXPECT_GE(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, keep, &names), 0);
    std::vector<std::string> all = names;
    for (const std::string& name : names) {
      std::vector<std::string> attributes;
      H5Aiterate_by_name(file, name.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &attributes,
                         H5P_DEFAULT);
      for (const std::string& attribute : attributes) all.push_back(name + '@' + attribute);
    }
    H5Fclose(file);
    return all;
  }

  Scratch scratch_;
};

}  // namespace support
