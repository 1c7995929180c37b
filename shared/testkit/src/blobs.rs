use callmem_blobs::Blobs;
use futures::TryStreamExt;

use crate::tenants;

crate::suite! { blobs, Blobs:
    the_last_put_is_what_is_read
    removal_covers_one_prefix_of_one_tenant
    a_name_cannot_climb_out_of_its_tenant
}

mod tests {
    use super::*;

    pub async fn the_last_put_is_what_is_read(blobs: &Blobs) {
        let (ours, theirs) = tenants();
        assert_eq!(blobs.get(&ours, "a/b").await.unwrap(), None);
        for bytes in [vec![0xff; 3 << 20], vec![1, 0], Vec::new()] {
            blobs.put(&ours, "a/b", bytes.clone()).await.unwrap();
            assert_eq!(blobs.get(&ours, "a/b").await.unwrap(), Some(bytes));
        }
        assert_eq!(blobs.get(&theirs, "a/b").await.unwrap(), None);
    }

    pub async fn removal_covers_one_prefix_of_one_tenant(blobs: &Blobs) {
        let (ours, theirs) = tenants();
        let survives =
            [(&ours, "s/c1/a", false), (&ours, "s/c1/b/c", false), (&ours, "s/c10/a", true), (&theirs, "s/c1/a", true)];
        for (tenant, name, _) in survives {
            blobs.put(tenant, name, vec![1]).await.unwrap();
        }
        assert_eq!(blobs.count(&ours, "s/c1").await.unwrap(), 2);
        let mut names: Vec<String> = blobs.names(&ours, "s/c1").try_collect().await.unwrap();
        names.sort();
        assert_eq!(names, ["s/c1/a", "s/c1/b/c"]);
        for _repeated in 0..2 {
            blobs.remove_all(&ours, "s/c1").await.unwrap();
            assert_eq!(blobs.count(&ours, "s/c1").await.unwrap(), 0);
        }
        for (tenant, name, survives) in survives {
            assert_eq!(blobs.get(tenant, name).await.unwrap().is_some(), survives, "{tenant}/{name}");
        }
    }

    pub async fn a_name_cannot_climb_out_of_its_tenant(blobs: &Blobs) {
        let (ours, theirs) = tenants();
        blobs.put(&theirs, "a", vec![1]).await.unwrap();
        assert_eq!(blobs.get(&ours, &format!("../{theirs}/a")).await.unwrap(), None);
    }
}
