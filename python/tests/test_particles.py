"""Particles as columns and as the data frames of starfile give the map of their STAR file."""

import os

import h5py
import numpy as np
import pandas
import pytest

import asterism


def with_rows(particles, rows):
    return {**particles.tables, "particles": rows}


def test_columns(particles, assert_close):
    table = pandas.DataFrame(particles.columns)
    for columns in (particles.columns, table, table.to_records(index=False)):
        result = asterism.reconstruct_fourier(
            particles.images, particles=columns, optics=particles.optics
        )
        assert_close(result.values, particles.map)


def test_images_in_h5py_go_through_a_stream(particles, assert_close):
    with h5py.File("images.h5", "w") as file:
        images = file.create_dataset("images", data=particles.images)
        result = asterism.reconstruct_fourier(
            images, particles=particles.columns, optics=particles.optics
        )
    assert_close(result.values, particles.map)


def test_data_frames_that_name_their_stacks(particles, assert_close):
    result = asterism.reconstruct_fourier(particles.tables, data_dir=particles.folder)
    assert_close(result.values, particles.map)

    os.chdir(particles.folder)
    rows = particles.tables["particles"]
    half = with_rows(particles, rows[rows.rlnRandomSubset == 2].sample(frac=1, random_state=1))
    expected = asterism.reconstruct_fourier(particles.path, subset=2).values
    assert_close(asterism.reconstruct_fourier(half).values, expected)


def test_data_frames_beside_an_array_go_row_for_row(particles, assert_close):
    rows = particles.tables["particles"]
    unnamed = rows.drop(columns="rlnImageName")
    for images, table in ((particles.images, rows), (particles.images[::-1], unnamed[::-1])):
        result = asterism.reconstruct_fourier(images, particles=with_rows(particles, table))
        assert_close(result.values, particles.map)

    second = (rows.rlnRandomSubset == 2).to_numpy()
    expected = asterism.reconstruct_fourier(particles.path, subset=2).values
    for images, table, subset in (
        (particles.images, rows, 2),
        (particles.images[second], rows[second], None),
    ):
        tables = with_rows(particles, table)
        found = asterism.reconstruct_fourier(images, particles=tables, subset=subset).values
        assert_close(found, expected)


def test_an_array_is_split_into_the_halves_of_its_stack(particles, assert_close):
    keywords = {"half_maps": True, "ignore_columns": "rlnRandomSubset"}
    expected = asterism.reconstruct_fourier(particles.path, **keywords)
    found = asterism.reconstruct_fourier(particles.images, particles=particles.tables, **keywords)
    assert_close(found.halves, expected.halves)


def test_an_array_that_may_not_follow_the_rows_is_refused(particles):
    rows = particles.tables["particles"]
    with pytest.raises(ValueError, match="might follow the rows or that stack"):
        asterism.reconstruct_fourier(particles.images, particles=with_rows(particles, rows[::-1]))
    with pytest.raises(ValueError, match="`input` has 300 images .* 100 rows of `particles`"):
        asterism.reconstruct_fourier(particles.images, particles=with_rows(particles, rows[:100]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rot": np.zeros(299)}, r"rot of shape \(299,\); expected a number for each of 300"),
        ({"defocus": 1e4}, "has 'defocus'; expected any of rot, tilt"),
        ({"half": 1.5}, "half that is no whole number"),
        ({"psi": np.nan}, "particle 0 has an angle of nan"),
    ],
)
def test_wrong_columns_are_refused(particles, change, message):
    with pytest.raises(ValueError, match=message):
        asterism.reconstruct_fourier(
            particles.images, particles=particles.columns | change, optics=particles.optics
        )


def test_a_defocus_is_never_ignored_silently(particles):
    with pytest.raises(ValueError, match="`ctf=False`"):
        asterism.reconstruct_fourier(particles.images, particles=particles.columns, sampling=2)
    with pytest.raises(ValueError, match="`ctf=False`"):
        asterism.FourierStream().add(particles.images, particles.columns)


def test_a_part_of_a_ctf_is_refused(particles):
    for key in ("kilovolts", "cs_millimetres", "amplitude_contrast"):
        optics = particles.optics | {key: None}
        with pytest.raises(ValueError, match=f"`optics` lacks {key}"):
            asterism.reconstruct_fourier(
                particles.images, particles=particles.columns, optics=optics
            )
    columns = {name: column for name, column in particles.columns.items() if name != "defocus_u"}
    with pytest.raises(ValueError, match="lacks defocus_u"):
        asterism.reconstruct_fourier(particles.images, particles=columns, optics=particles.optics)


def test_cells_of_any_kind(particles, assert_close):
    tables = {
        "optics": particles.tables["optics"].assign(rlnCtfDataArePhaseFlipped=False),
        "particles": particles.tables["particles"].assign(remark='it\'s "x" y', empty=""),
    }
    for table in (tables, particles.path):
        found = asterism.reconstruct_fourier(particles.images, particles=table).values
        assert_close(found, particles.map)


def test_a_missing_value_is_refused_with_its_row(particles):
    rows = particles.tables["particles"].copy()
    rows.loc[6, "rlnAngleTilt"] = np.nan
    with pytest.raises(ValueError, match="`particles`, row 7: rlnAngleTilt"):
        asterism.reconstruct_fourier(particles.images, particles=with_rows(particles, rows))


def test_rows_and_values_select_particles(particles, assert_close):
    rows = particles.tables["particles"]
    wanted = rows.rlnRandomSubset == 2
    expected = asterism.reconstruct_fourier(particles.path, subset=2).values
    for selection in (
        {"rows": wanted},
        {"rows": np.flatnonzero(wanted) + 1},
        {"select": {"rlnRandomSubset": {2, 3}}},
        {"select": "rlnRandomSubset=2"},
    ):
        assert_close(asterism.reconstruct_fourier(particles.path, **selection).values, expected)
    with pytest.raises(asterism.InputError, match="`rows` has the row 0"):
        asterism.reconstruct_fourier(particles.path, rows=range(5))
    for nothing in ({"rows": wanted & ~wanted}, {"select": {"rlnRandomSubset": []}}):
        with pytest.raises(asterism.InputError, match="selects no row"):
            asterism.reconstruct_fourier(particles.path, **nothing)


def test_each_class_has_its_map(particles, assert_close):
    numbers = 1 + 2 * (np.arange(300) % 3)
    columns = {**particles.columns, "class_number": numbers}
    given = {"particles": columns, "optics": particles.optics}
    result = asterism.reconstruct_fourier(particles.images, each_class=True, **given)
    assert (result.values, list(result.classes)) == (None, [1, 3, 5])
    for number, one in result.classes.items():
        assert one.particles == 100
        alone = asterism.reconstruct_fourier(particles.images, class_=number, **given)
        assert_close(one.values, alone.values)
