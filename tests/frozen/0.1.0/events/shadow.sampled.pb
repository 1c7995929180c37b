Š
acmekkkkkkkkkkkkkkkk 